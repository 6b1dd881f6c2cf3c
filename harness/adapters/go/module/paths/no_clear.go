//go:build !go1.21

package paths

// The optimizer turns these loops into the calls that clear makes in later versions.

func clearSlice(items []ref) {
	for i := range items {
		items[i] = nil
	}
}

func clearMap(items map[int]ref) {
	for key := range items {
		delete(items, key)
	}
}
