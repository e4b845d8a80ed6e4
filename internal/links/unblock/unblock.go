// Package unblock uses a connection without telling Go's scheduler of each system
// call. None of them can block, and on a quiet node each telling wakes the
// runtime's monitor thread, which costs more than the message.
package unblock
