// Command shop is the small program that the example scenarios test. It keeps orders in a file,
// exports them, and serves them over HTTP.
package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"
)

const usage = `usage: shop add ITEM QUANTITY | total | export FILE | serve PORT | get URL
(orders are kept in the file that SHOP_DB names)`

// errRefused marks a request that the shop turns down. It exits 2, and any other error 1.
var errRefused = errors.New("refused")

func main() {
	if err := run(book(os.Getenv("SHOP_DB")), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		if errors.Is(err, errRefused) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func run(b book, args []string) error {
	switch {
	case len(args) == 3 && args[0] == "add":
		placed, err := b.add(args[1], args[2])
		if err == nil {
			fmt.Printf("order %d: %d x %s, %s\n", placed.ID, placed.Quantity, placed.Item, euros(placed.Cents))
		}
		return err
	case len(args) == 1 && args[0] == "total":
		orders, err := b.orders()
		if err == nil {
			fmt.Println(euros(total(orders)))
		}
		return err
	case len(args) == 2 && args[0] == "export":
		return export(b, args[1])
	case len(args) == 2 && args[0] == "serve":
		return serve(b, args[1])
	case len(args) == 2 && args[0] == "get":
		return get(args[1])
	}
	return errors.New(usage)
}

func export(b book, path string) error {
	orders, err := b.orders()
	if err != nil {
		return err
	}
	rows := [][]string{{"id", "item", "quantity", "cents"}}
	for _, o := range orders {
		rows = append(rows, []string{strconv.Itoa(o.ID), o.Item, strconv.Itoa(o.Quantity), strconv.Itoa(o.Cents)})
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := errors.Join(csv.NewWriter(file).WriteAll(rows), file.Close()); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(struct {
		Status string `json:"status"`
		Orders int    `json:"orders"`
	}{"ok", len(orders)})
}

func serve(b book, port string) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /orders", func(w http.ResponseWriter, _ *http.Request) {
		orders, err := b.orders()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(orders) // The client has gone.
	})
	server := http.Server{Addr: "127.0.0.1:" + port, Handler: routes, ReadHeaderTimeout: time.Minute}
	return server.ListenAndServe()
}

// get stands in for curl, so that the examples need only bash and Go.
func get(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%w: %s", errRefused, response.Status)
	}
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}
