//go:build linux

package nat_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A network is some namespaces that reach each other and nothing else. Its
// middle is a bridge, which has the server's address.
type network struct {
	t      *testing.T
	middle string
	homes  int
}

// A home is a machine behind a router.
type home struct{ machine, router, public string }

const serverIP = "198.51.100.1"

func newNetwork(t *testing.T) *network {
	if os.Geteuid() != 0 {
		t.Skip("making network namespaces needs root")
	}
	for _, tool := range []string{"ip", "nft"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("%s is not installed (on Debian: apt-get install iproute2 nftables)", tool)
		}
	}
	if out, err := exec.Command("unshare", "--net", "true").CombinedOutput(); err != nil {
		t.Skipf("this machine allows no network namespaces: %v: %s", err, out)
	}
	n := &network{t: t}
	n.middle = n.namespace("middle")
	n.ip(n.middle, "link add bridge0 type bridge", "address add "+serverIP+"/24 dev bridge0", "link set bridge0 up")
	return n
}

func (n *network) run(input string, args ...string) {
	n.t.Helper()
	cmd := exec.Command("ip", args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		n.t.Fatalf("%v: %v\n%s\n%s", cmd, err, input, out)
	}
}

func (n *network) namespace(role string) string {
	name := fmt.Sprintf("orrery-%d-%s", os.Getpid(), role)
	n.run("", "netns", "add", name)
	n.t.Cleanup(func() { n.run("", "netns", "delete", name) })
	n.ip(name, "link set lo up")
	return name
}

func (n *network) ip(namespace string, commands ...string) {
	n.t.Helper()
	n.run(strings.Join(commands, "\n")+"\n", "-netns", namespace, "-batch", "-")
}

func (n *network) nft(namespace, rules string) {
	n.t.Helper()
	n.run(rules+"\n", "netns", "exec", namespace, "nft", "-f", "-")
}

// addHome adds a home whose router translates with an nftables statement. Like
// any home router, it drops what nobody inside has asked for.
func (n *network) addHome(translate string) home {
	n.homes++
	h := home{n.namespace(fmt.Sprint("machine", n.homes)), n.namespace(fmt.Sprint("router", n.homes)), fmt.Sprint("198.51.100.", 10+n.homes)}
	lan, port := fmt.Sprintf("10.0.%d.", n.homes), fmt.Sprint("port", n.homes)
	n.ip(h.router,
		"link add wan type veth peer name "+port+" netns "+n.middle, "address add "+h.public+"/24 dev wan", "link set wan up",
		"link add lan type veth peer name eth0 netns "+h.machine, "address add "+lan+"1/24 dev lan", "link set lan up")
	n.ip(n.middle, "link set "+port+" master bridge0 up")
	n.ip(h.machine, "address add "+lan+"2/24 dev eth0", "link set eth0 up", "route add default via "+lan+"1")
	n.run("1", "netns", "exec", h.router, "tee", "/proc/sys/net/ipv4/ip_forward")
	n.nft(h.router, `table ip home {
		chain out { type nat hook postrouting priority srcnat; oifname "wan" `+translate+`; }
		chain in { type filter hook input priority filter; iifname "wan" drop; }
		chain through { type filter hook forward priority filter; }
	}`)
	return h
}

// cut drops all that passes between two homes, until mend is called.
func (n *network) cut(a, b home) (mend func()) {
	n.nft(a.router, "add rule ip home through ip saddr "+b.public+" drop\nadd rule ip home through ip daddr "+b.public+" drop")
	return func() { n.nft(a.router, "flush chain ip home through") }
}
