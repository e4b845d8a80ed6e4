package script

import "time"

// Version rises whenever the same script with the same inputs could behave
// differently, which includes any change to a limit or a cost.
const Version = 1

// Limits on one VM. Those on a file are in package chunk, and those on a
// pattern in package pattern.
const (
	DefaultInstructions = 1_000_000 // for each Load or Run
	DefaultMemory       = 16 << 20  // bytes
	MaxTasks            = 1000      // unfinished at one time, main included
	MaxCallDepth        = 200       // calls in progress in one task, pcall or coroutine
	MaxNesting          = 50        // pcalls and coroutines inside one another
	MaxStack            = 16_000    // locals and arguments in one task, pcall or coroutine
	MaxResults          = 8000      // values from one unpack or string.byte
	MaxIndexChain       = 100       // __index or __newindex tables behind one another
	MaxText             = 4096      // bytes kept of a printed line or an error's message
	MaxTraceback        = 20        // lines

	// PollInterval is how often a condition that reads the clock is evaluated.
	PollInterval = 100 * time.Millisecond
)

// What work costs, in instructions. One instruction stands for about 25 ns.
const (
	callCost    = 2    // a function written in Go
	insertCost  = 6    // a new key in a table's hash part
	mathCost    = 20   // an elementary function, or ^
	formatCost  = 10   // a number to or from text
	printCost   = 50   // a printed line
	errorCost   = 100  // raising an error
	threadCost  = 250  // a new stack for a task, pcall or coroutine
	resumeCost  = 8    // switching to such a stack
	censusCost  = 4    // weighing one table, function or long string
	requireCost = 1000 // looking for a file

	hardNumeralCost = 1000 // text to a number that may need long arithmetic

	bytesCopied  = 64 // for each instruction: allocated, copied or hashed
	bytesScanned = 16 // for each instruction: examined one at a time
	valuesMoved  = 4  // for each instruction
	patternSteps = 10 // for each instruction
)

// What values weigh, in bytes. These are close to the truth on 64-bit machines
// and the same everywhere.
const (
	slotSize     = 16
	numberSize   = 8
	stringSize   = 16
	tableSize    = 96
	hashSize     = 512 // a table's hash part, before its keys
	keySize      = 128
	functionSize = 64
	upvalueSize  = 64
	objectSize   = 80
	taskSize     = 192
	threadSize   = 1400 // before its stack
	frameSize    = 80
)
