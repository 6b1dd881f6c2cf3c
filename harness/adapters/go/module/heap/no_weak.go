//go:build !go1.24

package heap

const HasWeak = false

const missing = "this Go has no package weak"

func NewWeak(int) Ref       { panic(missing) }
func SetWeak(Store)         { panic(missing) }
func LoadWeak(Ref, int) Ref { panic(missing) }
