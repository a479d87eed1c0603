// Package heap sets up memory for a process that ends within milliseconds. Import it for that effect alone.
//
// It imports almost nothing, so that Go initializes it before the packages that allocate.
package heap
