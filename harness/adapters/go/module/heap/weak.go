//go:build go1.24

package heap

import (
	"unsafe"
	"weak"
)

const HasWeak = true

type weaks struct {
	Header
	items []weak.Pointer[Header]
}

func NewWeak(size int) Ref { return &(&weaks{items: make([]weak.Pointer[Header], size)}).Header }

func SetWeak(s Store) { (*weaks)(unsafe.Pointer(s.Holder)).items[s.Slot] = weak.Make(s.Value) }

func LoadWeak(holder Ref, slot int) Ref { return (*weaks)(unsafe.Pointer(holder)).items[slot].Value() }
