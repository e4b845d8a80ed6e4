package links

// Crash frees both ports and tells no QUIC client, as a killed process would.
func (l *Listener) Crash() {
	l.tcp.Close()
	l.udp.transport.Close()
	l.udp.transport.Conn.Close()
	l.udp.stop()
	l.udp.serving.Wait()
	l.udp = nil
}
