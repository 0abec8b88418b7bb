package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
)

// From bulkQuantity on, an order is bulkDiscount percent cheaper.
const bulkQuantity, bulkDiscount = 10, 10

var centsEach = map[string]int{"tea": 450, "coffee": 700, "mug": 1200}

type order struct {
	ID       int    `json:"id"`
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
	Cents    int    `json:"cents"`
}

// book is the path of the file of orders.
type book string

func (b book) orders() ([]order, error) {
	orders := []order{}
	data, err := os.ReadFile(string(b))
	if errors.Is(err, fs.ErrNotExist) {
		return orders, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &orders)
	}
	return orders, err
}

func (b book) add(item, quantity string) (order, error) {
	count, err := strconv.Atoi(quantity)
	if err != nil || count < 1 || count > 1000 {
		return order{}, fmt.Errorf("%w: the quantity must be 1 to 1000, not %s", errRefused, quantity)
	}
	if centsEach[item] == 0 {
		return order{}, fmt.Errorf("%w: we do not sell %s", errRefused, item)
	}
	orders, err := b.orders()
	if err != nil {
		return order{}, err
	}
	placed := order{ID: len(orders) + 1, Item: item, Quantity: count, Cents: count * centsEach[item]}
	if count >= bulkQuantity {
		placed.Cents -= placed.Cents * bulkDiscount / 100
	}
	data, err := json.Marshal(append(orders, placed))
	if err != nil {
		return order{}, err
	}
	return placed, os.WriteFile(string(b), data, 0o644)
}

func total(orders []order) (cents int) {
	for _, o := range orders {
		cents += o.Cents
	}
	return cents
}

func euros(cents int) string { return fmt.Sprintf("%d.%02d EUR", cents/100, cents%100) }
