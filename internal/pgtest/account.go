package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	osuser "os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

const fastShutdown, immediateShutdown = syscall.SIGINT, syscall.SIGQUIT

// account is who runs the server in place of root, whom PostgreSQL refuses. Zero is the caller.
type account struct{ uid, gid int }

func findAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	found, err := osuser.Lookup("postgres")
	if err != nil {
		return account{}, fmt.Errorf("PostgreSQL will not run as root: %w", err)
	}
	uid, uidErr := strconv.Atoi(found.Uid)
	gid, gidErr := strconv.Atoi(found.Gid)
	return account{uid, gid}, errors.Join(uidErr, gidErr)
}

func (a account) give(paths ...string) (err error) {
	if a.uid != 0 {
		for _, path := range paths {
			err = errors.Join(err, os.Chown(path, a.uid, a.gid))
		}
	}
	return err
}

// command returns one of PostgreSQL's programs. The prefix may need root, so it is
// setpriv that gives that up. It also ends the program if the test is killed.
func (s *Server) command(prefix []string, program string, args ...string) *exec.Cmd {
	line := slices.Clone(prefix)
	if _, err := exec.LookPath("setpriv"); err == nil || s.account.uid != 0 {
		line = append(line, "setpriv", "--pdeathsig=QUIT")
	}
	if a := s.account; a.uid != 0 {
		line = append(line, "--reuid="+strconv.Itoa(a.uid), "--regid="+strconv.Itoa(a.gid), "--clear-groups")
	}
	line = append(append(line, filepath.Join(s.bin, program)), args...)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = s.dir
	return cmd
}
