package gateway

// Name begins the key of each of these sessions and sockets. The node goes by
// it, which is how other nodes know where to send their mail.
func (s *Sockets) Name() string { return s.prefix }
