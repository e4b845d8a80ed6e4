//go:build !race

package unblock

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// Conn returns the same connection, for one reader and one writer at a time.
func Conn(conn net.Conn) net.Conn {
	tcp, ok := conn.(syscall.Conn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	c := &rawConn{Conn: conn, raw: raw, reading: transfer{call: syscall.SYS_READ}, writing: transfer{call: syscall.SYS_WRITE}}
	c.reading.try, c.writing.try = c.reading.attempt, c.writing.attempt
	return c
}

type rawConn struct {
	net.Conn
	raw              syscall.RawConn
	reading, writing transfer
}

type transfer struct {
	call  uintptr
	try   func(fd uintptr) bool // attempt, bound once so that a call allocates nothing
	data  []byte
	moved uintptr
	errno syscall.Errno
}

// attempt returns false to wait until the socket is ready.
func (t *transfer) attempt(fd uintptr) bool {
	for t.errno = syscall.EINTR; t.errno == syscall.EINTR; {
		t.moved, _, t.errno = syscall.RawSyscall(t.call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.data))), uintptr(len(t.data)))
	}
	return t.errno != syscall.EAGAIN
}

func (t *transfer) result(name string, err error) (int, error) {
	switch t.data = nil; {
	case err != nil:
		return 0, err
	case t.errno != 0:
		return 0, os.NewSyscallError(name, t.errno)
	}
	return int(t.moved), nil
}

func (c *rawConn) Read(b []byte) (int, error) {
	c.reading.data = b
	n, err := c.reading.result("read", c.raw.Read(c.reading.try))
	if n == 0 && err == nil && len(b) > 0 {
		err = io.EOF
	}
	return n, err
}

func (c *rawConn) Write(b []byte) (written int, err error) {
	for n := 0; written < len(b) && err == nil; written += n {
		c.writing.data = b[written:]
		n, err = c.writing.result("write", c.raw.Write(c.writing.try))
	}
	return written, err
}
