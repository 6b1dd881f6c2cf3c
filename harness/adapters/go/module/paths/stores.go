package paths

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"sweepcheck/heap"
)

func slice(object ref) *heap.Slice           { return (*heap.Slice)(unsafe.Pointer(object)) }
func fields(object ref) *heap.Struct         { return (*heap.Struct)(unsafe.Pointer(object)) }
func large(object ref) *heap.Large           { return (*heap.Large)(unsafe.Pointer(object)) }
func records(object ref) *heap.Records       { return (*heap.Records)(unsafe.Pointer(object)) }
func table(object ref) *heap.Map             { return (*heap.Map)(unsafe.Pointer(object)) }
func keys(object ref) *heap.Keys             { return (*heap.Keys)(unsafe.Pointer(object)) }
func channel(object ref) *heap.Channel       { return (*heap.Channel)(unsafe.Pointer(object)) }
func interfaces(object ref) *heap.Interfaces { return (*heap.Interfaces)(unsafe.Pointer(object)) }
func values(object ref) *heap.Values         { return (*heap.Values)(unsafe.Pointer(object)) }
func closures(object ref) *heap.Closures     { return (*heap.Closures)(unsafe.Pointer(object)) }

func findStore(name string) func(store) {
	for _, path := range stores {
		if path.name == name {
			return path.store
		}
	}
	return nil
}

// The names are those of offer.c.
var stores = []struct {
	name  string
	store func(store)
}{
	{"index", func(s store) { slice(s.Holder).Items[s.Slot] = s.Value }},
	{"raw-index", func(s store) { heap.StoreRaw(&slice(s.Holder).Items[s.Slot], s.Value) }},
	{"append", func(s store) { h := slice(s.Holder); h.Items = append(h.Items, s.Value) }},
	{"insert", insert},
	{"remove", remove},
	{"fill-or-clear", fillOrClear},
	{"copy", func(s store) {
		copy(slice(s.Holder).Items[s.Slot:], slice(s.Source).Items[s.From:s.From+s.Count])
	}},
	{"append-slice", func(s store) {
		h := slice(s.Holder)
		h.Items = append(h.Items, slice(s.Source).Items...)
	}},
	{"make-and-copy", func(s store) {
		source := slice(s.Source).Items
		items := make([]ref, len(source))
		copy(items, source)
		slice(s.Holder).Items = items
	}},
	{"reslice", reslice},
	{"atomic-store", func(s store) { atomic.StorePointer(word(s), unsafe.Pointer(s.Value)) }},
	{"atomic-swap", func(s store) { atomic.SwapPointer(word(s), unsafe.Pointer(s.Value)) }},
	{"atomic-cas", func(s store) {
		atomic.CompareAndSwapPointer(word(s), *word(s), unsafe.Pointer(s.Value))
	}},
	{"reflect-set", func(s store) { reflected(s.Holder).Index(s.Slot).Set(reflect.ValueOf(s.Value)) }},
	{"reflect-copy", reflectCopy},

	{"field", setField},
	{"raw-field", func(s store) {
		h := fields(s.Holder)
		heap.StoreRaw([...]*ref{&h.A, &h.B, &h.C, &h.D}[s.Slot], s.Value)
	}},
	{"large-field", func(s store) {
		if s.Slot == 0 {
			large(s.Holder).A = s.Value
		} else {
			large(s.Holder).B = s.Value
		}
	}},

	{"move-or-zero", moveOrZero},
	{"move-record", func(s store) {
		to, from := records(s.Holder).Items[s.Slot:], records(s.Source).Items[s.From:]
		if s.Count == 1 {
			to[0] = from[0]
		} else {
			copy(to, from[:s.Count])
		}
	}},
	{"insert-record", insertRecord},
	{"remove-record", removeRecord},
	{"reflect-record", func(s store) {
		record := reflect.ValueOf(&records(s.Holder).Items[s.Slot]).Elem()
		if s.Value == nil {
			record.Set(reflect.Zero(record.Type()))
		} else {
			record.Set(reflect.ValueOf(heap.Record{Ref: s.Value}))
		}
	}},

	{"map-assign", func(s store) { table(s.Holder).Items[s.Slot] = s.Value }},
	{"map-add", func(s store) { table(s.Holder).Items[s.Size] = s.Value }},
	{"map-delete", func(s store) { delete(table(s.Holder).Items, s.Slot) }},
	{"map-clear", mapClear},
	{"reflect-map", func(s store) {
		reflect.ValueOf(table(s.Holder).Items).SetMapIndex(reflect.ValueOf(s.Slot), reflect.ValueOf(s.Value))
	}},
	{"map-key", mapKey},

	{"rotate", rotate},
	{"send", func(s store) { channel(s.Holder).Items <- s.Value }},
	{"receive", func(s store) { <-channel(s.Holder).Items }},
	{"select-send", func(s store) {
		select {
		case channel(s.Holder).Items <- s.Value:
		case <-silent:
		}
	}},
	{"select-receive", func(s store) {
		select {
		case <-channel(s.Holder).Items:
		case <-silent:
		}
	}},

	{"interface", func(s store) { interfaces(s.Holder).Items[s.Slot] = s.Value }},
	{"interface-box", func(s store) {
		if s.Value == nil {
			interfaces(s.Holder).Items[s.Slot] = nil
		} else {
			interfaces(s.Holder).Items[s.Slot] = heap.Box{Ref: s.Value}
		}
	}},

	{"value-store", func(s store) { values(s.Holder).Items[s.Slot].Store(s.Value) }},
	{"value-swap", func(s store) { values(s.Holder).Items[s.Slot].Swap(s.Value) }},
	{"value-cas", func(s store) {
		value := &values(s.Holder).Items[s.Slot]
		value.CompareAndSwap(value.Load(), s.Value)
	}},

	{"capture", func(s store) {
		value := s.Value
		closures(s.Holder).Items[s.Slot] = func() ref { return value }
	}},
	{"captured-variable", func(s store) {
		var variable ref
		closures(s.Holder).Items[s.Slot] = func() ref { return variable }
		variable = s.Value
	}},

	{"weak-make", heap.SetWeak},
}

// A select with one case would be compiled as a plain send or receive.
var silent = make(chan struct{})

func word(s store) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Pointer(&slice(s.Holder).Items[s.Slot]))
}

// To reflect on the slice itself would copy its header to the heap, and so mark its array.
func reflected(object ref) reflect.Value { return reflect.ValueOf(&slice(object).Items).Elem() }

func reflectCopy(s store) {
	reflect.Copy(reflected(s.Holder).Slice(s.Slot, s.Slot+s.Count),
		reflected(s.Source).Slice(s.From, s.From+s.Count))
}

func insert(s store) {
	h := slice(s.Holder)
	h.Items = append(h.Items, nil)
	copy(h.Items[s.Slot+1:], h.Items[s.Slot:])
	h.Items[s.Slot] = s.Value
}

// The collector scans an array beyond its slice's length, so what is cut off must be cleared.
func remove(s store) {
	h := slice(s.Holder)
	copy(h.Items[s.Slot:], h.Items[s.Slot+1:])
	h.Items[s.Size-1] = nil
	h.Items = h.Items[:s.Size-1]
}

func reslice(s store) {
	h := slice(s.Holder)
	if s.Count < s.Size {
		clearSlice(h.Items[s.Count:])
		h.Items = h.Items[:s.Count]
	} else {
		h.Items = append(h.Items, make([]ref, s.Count-s.Size)...)
	}
}

func fillOrClear(s store) {
	items := slice(s.Holder).Items[s.Slot : s.Slot+s.Count]
	if s.Value == nil {
		clearSlice(items)
		return
	}
	for i := range items {
		items[i] = s.Value
	}
}

func setField(s store) {
	switch h := fields(s.Holder); s.Slot {
	case 0:
		h.A = s.Value
	case 1:
		h.B = s.Value
	case 2:
		h.C = s.Value
	default:
		h.D = s.Value
	}
}

func moveOrZero(s store) {
	if s.Value == nil {
		records(s.Holder).Items[s.Slot] = heap.Record{}
		return
	}
	record := heap.Record{Ref: s.Value}
	records(s.Holder).Items[s.Slot] = record
}

func insertRecord(s store) {
	h := records(s.Holder)
	h.Items = append(h.Items, heap.Record{})
	copy(h.Items[s.Slot+1:], h.Items[s.Slot:])
	h.Items[s.Slot].Ref = s.Value
}

func removeRecord(s store) {
	h := records(s.Holder)
	rest := append(h.Items[:s.Slot], h.Items[s.Slot+1:]...)
	h.Items[s.Size-1] = heap.Record{}
	h.Items = rest
}

// The only way to replace one element of a channel is to pass them all through it.
func rotate(s store) {
	items := channel(s.Holder).Items
	for slot := 0; slot < s.Size; slot++ {
		item := <-items
		if slot == s.Slot {
			item = s.Value
		}
		items <- item
	}
}

// A key that is absent reads as nil, so growing takes nothing.
func mapClear(s store) {
	items := table(s.Holder).Items
	if s.Count == 0 {
		clearMap(items)
		return
	}
	for key := s.Count; key < s.Size; key++ {
		delete(items, key)
	}
}

func mapKey(s store) {
	items := keys(s.Holder).Items
	for key := range items {
		if key.Slot == s.Slot {
			delete(items, key)
		}
	}
	items[heap.Key{Slot: s.Slot, Ref: s.Value}] = struct{}{}
}
