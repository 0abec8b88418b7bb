// Package grant hands a tool's handler what its capability profile lists, and nothing else.
//
// A handler takes a struct of handles, such as struct{ Project grant.ReadProject; Ledger grant.ReadLedger }.
// That struct is the profile: what is listed to clients and what is handed over cannot differ.
package grant

import (
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/bus"
	"github.com/wicked-testing/wicked-testing/store"
)

// Capability is one thing that a tool may do.
type Capability string

// The capabilities.
const (
	CanReadProject   Capability = "read_project"
	CanWriteProject  Capability = "write_project"
	CanExecute       Capability = "execute"
	CanReadLedger    Capability = "read_ledger"
	CanWriteLedger   Capability = "write_ledger"
	CanReadEvidence  Capability = "read_evidence"
	CanWriteEvidence Capability = "write_evidence"
	CanAskModel      Capability = "ask_model"
)

var listingOrder = []Capability{
	CanReadProject, CanWriteProject, CanExecute, CanReadLedger, CanWriteLedger, CanReadEvidence, CanWriteEvidence, CanAskModel,
}

// Scope is one call on one project. It owns what the handles open.
type Scope struct {
	ctx  context.Context
	root string

	mu        sync.Mutex
	ledger    *store.Ledger
	announcer *bus.Announcer
}

// NewScope starts a call on the project at root. Notices go to ctx's listener.
func NewScope(ctx context.Context, root string) *Scope { return &Scope{ctx: ctx, root: root} }

// bound ties a handle to its scope. A handle that was not issued has none, and cannot be used.
type bound struct{ scope *Scope }

func (b *bound) bind(s *Scope) { b.scope = s }

type handle interface {
	bind(*Scope)
	capability() Capability
}

// Issue fills a struct of handles. Its fields are exported, and may be further structs of handles.
func Issue[G any](s *Scope) G {
	var grants G
	eachHandle(reflect.ValueOf(&grants).Elem(), func(h handle) { h.bind(s) })
	return grants
}

// Profile lists the capabilities that a struct of handles holds.
func Profile[G any]() []Capability {
	held := map[Capability]bool{}
	eachHandle(reflect.ValueOf(new(G)).Elem(), func(h handle) { held[h.capability()] = true })
	return slices.DeleteFunc(slices.Clone(listingOrder), func(c Capability) bool { return !held[c] })
}

func eachHandle(v reflect.Value, visit func(handle)) {
	if v.Type().PkgPath() == reflect.TypeFor[bound]().PkgPath() {
		visit(v.Addr().Interface().(handle))
		return
	}
	for i := range v.NumField() {
		eachHandle(v.Field(i), visit)
	}
}
