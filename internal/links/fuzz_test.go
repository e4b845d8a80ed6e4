package links

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"net"
	"net/netip"
	"testing"

	"github.com/pion/stun/v4"

	"github.com/orrery/orrery/internal/links/framed"
)

func FuzzSTUN(f *testing.F) {
	f.Add(stun.MustBuild(stun.TransactionID, stun.BindingRequest).Raw, []byte{192, 0, 2, 1}, uint16(4000))
	f.Add(stun.MustBuild(stun.TransactionID, stun.BindingRequest, stun.Fingerprint).Raw, []byte(net.ParseIP("2001:db8::7")), uint16(65535))
	f.Fuzz(func(t *testing.T, request, ip []byte, port uint16) {
		addr, ok := netip.AddrFromSlice(ip)
		if !ok || !isBindingRequest(request) {
			return
		}
		answer := appendBinding(nil, request, netip.AddrPortFrom(addr, port))
		got := mapped(t, &stun.Message{TransactionID: [stun.TransactionIDSize]byte(request[8:stunHeader])}, answer)
		if want := netip.AddrPortFrom(addr.Unmap(), port).String(); got != want || len(answer) > len(request)+24 || isBindingRequest(answer) {
			t.Fatalf("%x from %s is answered with %x, which says %s", request, want, answer, got)
		}
	})
}

// readMessages returns what a node makes of a WebSocket's bytes, and what it sends back.
func readMessages(stream []byte) (messages [][]byte, answers []byte) {
	var out bytes.Buffer
	conn, _ := net.Pipe()
	conn.Close()
	s := &accepted{in: *bufio.NewReaderSize(bytes.NewReader(stream), socketBuffer), out: &out, conn: conn}
	for {
		message, err := s.ReadMessage()
		if err != nil {
			return messages, out.Bytes()
		}
		messages = append(messages, message)
	}
}

func maskedFrame(message []byte, mask uint32) []byte {
	b := appendHeader(nil, opBinary, len(message))
	b[1] |= maskedBit
	key := binary.BigEndian.AppendUint32(nil, mask)
	b = append(b, key...)
	for i, c := range message {
		b = append(b, c^key[i%len(key)])
	}
	return b
}

func FuzzWebSocket(f *testing.F) {
	f.Add([]byte("\x02\x83\x00\x00\x00\x00abc\x89\x81\x00\x00\x00\x00?\x80\x82\x20\x20\x00\x00HI\x88\x82\x00\x00\x00\x00\x03\xe8"), uint32(0))
	f.Add(maskedFrame(make([]byte, 2*socketBuffer), 7), uint32(0x01020304))
	f.Add([]byte("\x82\xff\x00\x00\x00\x00\x00\x04\x00\x00\x00\x00\x00\x00"), uint32(1))
	f.Fuzz(func(t *testing.T, stream []byte, mask uint32) {
		const closeFrame = 4
		messages, answers := readMessages(stream)
		if size := len(bytes.Join(messages, nil)) + len(answers); size > len(stream)+closeFrame {
			t.Fatalf("%d bytes made %d of messages and answers", len(stream), size)
		}
		messages, _ = readMessages(maskedFrame(stream, mask))
		if len(stream) <= framed.MaxMessage && (len(messages) != 1 || !bytes.Equal(messages[0], stream)) {
			t.Fatalf("the message %q was read as %q", stream, messages)
		}
	})
}
