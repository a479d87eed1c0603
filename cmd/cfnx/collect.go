package main

import (
	"runtime"
	"runtime/debug"
)

// minGrowth is how much the heap of a long run may grow between two garbage collections. Trials make much garbage
// and keep little, so at the usual pace the collector would take a third of their time.
const minGrowth = 64 << 20

// delayCollections lets the heap reach about 32 MB before the first garbage collection, because nearly every run ends
// below that. Later ones wait for minGrowth, unless savesMemory is set.
func delayCollections(savesMemory bool) {
	const first = 800 // percent of Go's smallest heap, which is 4 MB
	usual := debug.SetGCPercent(first)
	var adjust func(percent int)
	// A cleanup runs once a collection has found its object unused.
	adjustAfterCollection := func(percent int) { runtime.AddCleanup(new([64]byte), adjust, percent) }
	adjust = func(percent int) {
		if savesMemory {
			debug.SetGCPercent(usual)
			return
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		live := stats.NextGC * 100 / uint64(100+percent)
		percent = max(usual, int(100*minGrowth/live))
		debug.SetGCPercent(percent)
		adjustAfterCollection(percent)
	}
	adjustAfterCollection(first)
}
