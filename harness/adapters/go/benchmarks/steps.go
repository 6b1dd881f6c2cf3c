// Package benchmarks is the port of the workloads to Go. docs/ports.md says what each step does.
package benchmarks

import "unsafe"

// A Step ignores the arguments that it does not take.
type Step func(first, second uint32) uint32

var programs = map[string]func() map[string]Step{
	"Barriers":       barrierSteps,
	"BinaryTrees":    binaryTreesSteps,
	"Churn":          churnSteps,
	"Fragmentation":  fragmentationSteps,
	"GcBench":        gcBenchSteps,
	"LruCache":       lruCacheSteps,
	"Spike":          spikeSteps,
	"ThreadsPrivate": threadsPrivateSteps,
	"ThreadsShared":  threadsSharedSteps,
}

// Start returns a program's steps by name, or nil if there is no such program.
func Start(program string) map[string]Step {
	if start := programs[program]; start != nil {
		return start()
	}
	return nil
}

func mix(bits uint64) uint64 {
	bits = (bits ^ bits>>30) * 0xbf58476d1ce4e5b9
	bits = (bits ^ bits>>27) * 0x94d049bb133111eb
	return bits ^ bits>>31
}

// below gives a number below the bound, from the upper half of the bits.
func below(bits uint64, bound uint32) uint32 {
	return uint32(bits >> 32 * uint64(bound) >> 32)
}

func addToDigest(digest, number uint32) uint32 {
	return digest*31 + number
}

// words refers to pointer-free memory with one word, where a slice would take three.
type words *uint64

func newWords(count, number uint32) words {
	made := make([]uint64, count)
	for index := range made {
		made[index] = uint64(number)
	}
	return &made[0]
}

func readWords(first words, count uint32) uint32 {
	var differences uint64
	for _, word := range unsafe.Slice((*uint64)(first), count) {
		differences |= word ^ *first
	}
	if differences != 0 {
		return 0
	}
	return addToDigest(uint32(*first), count)
}

// shareOut divides requests among goroutines, of which the caller's is the first, and returns the
// sum of what they return.
func shareOut(threads, requests uint32, serve func(thread, first, end uint32) uint32) uint32 {
	sums := make(chan uint32, threads)
	share := func(thread uint32) {
		first := uint64(requests) * uint64(thread) / uint64(threads)
		end := uint64(requests) * uint64(thread+1) / uint64(threads)
		sums <- serve(thread, uint32(first), uint32(end))
	}
	for thread := uint32(1); thread < threads; thread++ {
		go share(thread)
	}
	share(0)
	var sum uint32
	for ended := uint32(0); ended < threads; ended++ {
		sum += <-sums
	}
	return sum
}
