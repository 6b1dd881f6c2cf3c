//go:build go1.21

package paths

func clearSlice(items []ref)     { clear(items) }
func clearMap(items map[int]ref) { clear(items) }
