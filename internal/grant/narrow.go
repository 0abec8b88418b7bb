package grant

import (
	"fmt"
	"reflect"
	"slices"
)

// Narrow fills a struct of handles from a wider one, for a handler that passes on a part of its profile.
// Asking for more than is held is a bug, and panics.
func Narrow[G, Held any](held Held) G {
	for _, wanted := range Profile[G]() {
		if !slices.Contains(Profile[Held](), wanted) {
			panic(fmt.Sprintf("%T does not hold %s", held, wanted))
		}
	}
	var scope *Scope
	eachHandle(reflect.ValueOf(&held).Elem(), func(h handle) { scope = h.(interface{ owner() *Scope }).owner() })
	return Issue[G](scope)
}

func (b *bound) owner() *Scope { return b.scope }
