//go:build wasip1

package answerd

import (
	"fmt"
	"runtime/debug"
	"unsafe"
)

//go:wasmimport answerd input
func input(to unsafe.Pointer)

//go:wasmimport answerd output
func output(from unsafe.Pointer, length uint32)

//go:wasmimport answerd fail
func fail(from unsafe.Pointer, length uint32)

//go:wasmexport answerd_describe
func describe(uint32) {
	reply(manifest)
}

//go:wasmexport answerd_run
func run(length uint32) {
	given := make([]byte, length)
	input(unsafe.Pointer(unsafe.SliceData(given)))
	reply(func() object { return answer(given) })
}

// reply makes a panic a fault with its message. Its frames are printed, for the plugin's author.
func reply(step func() object) {
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			message := fmt.Sprint("panic: ", cause)
			fail(unsafe.Pointer(unsafe.StringData(message)), uint32(len(message)))
		}
	}()
	written := encode(step())
	output(unsafe.Pointer(unsafe.SliceData(written)), uint32(len(written)))
}
