package activity_test

import (
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/script"
)

func TestAReplayKeepsOnlyTheLatestOfAHugeLog(t *testing.T) {
	h := begin(t, `function main()
		local line = ("x"):rep(5000)
		for i = 1, 25 do
			for _ = 1, 190 do print(line) end
			sleep(1)
		end
		print("last")
	end`)
	h.pass(time.Minute)
	state := h.state()
	kept := len(strings.Join(state.Log, ""))
	if kept > activity.MaxReplayLog || kept < activity.MaxReplayLog-100*script.MaxText || state.Log[len(state.Log)-1] != "last" || len(state.Logged) != len(state.Log) {
		t.Errorf("it kept %d bytes in %d lines, with %d times", kept, len(state.Log), len(state.Logged))
	}
}
