package mesh

import (
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
)

// advertised returns the address that other nodes should dial.
func advertised(given string, bound *net.TCPAddr) (string, error) {
	if _, _, err := net.SplitHostPort(given); err == nil {
		return given, nil
	}
	host := strings.Trim(given, "[]")
	if host == "" {
		ip, err := reachable(bound.IP)
		if err != nil {
			return "", err
		}
		host = ip.String()
	}
	return net.JoinHostPort(host, strconv.Itoa(bound.Port)), nil
}

// reachable returns the address that is listened on or, if they all are, the machine's likeliest.
func reachable(ip net.IP) (net.IP, error) {
	if !ip.IsUnspecified() {
		return ip, nil
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, errors.Join(errors.New("the node needs to be told which address to advertise"), err)
	}
	var found []net.IP
	for _, device := range interfaces {
		addresses, _ := device.Addrs() // One that has just gone has none.
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && device.Flags&net.FlagRunning != 0 && network.IP.IsGlobalUnicast() {
				found = append(found, network.IP)
			}
		}
	}
	if i := slices.IndexFunc(found, func(ip net.IP) bool { return ip.To4() != nil }); i >= 0 {
		return found[i], nil
	}
	return append(found, net.IPv4(127, 0, 0, 1))[0], nil
}
