package skirmish

import "github.com/orrery/orrery/sensor"

func applyFlag(w *world, s *sensor.Sensor, auth *sensor.FlagAuth, sense *sensor.FlagSense) {
	flag, row := flags.find(w.frame, s.ID)
	if !auth.Present {
		if flag != nil {
			flags.Remove(w.frame, row)
		}
		return
	}
	// A flag that was dropped stays where it fell.
	stays := flag != nil && flag.Generation == s.Generation && !flag.Captured && sense.Carrier == 0
	if flag, _ = flags.ensure(w.frame, s.ID); flag == nil {
		return
	}
	flag.Sensor, flag.Generation, flag.Goal = uint32(s.ID), s.Generation, auth.Goal
	flag.Carrier, flag.Captured, flag.CapturedBy = 0, sense.Captured, sense.CapturedBy
	switch carrier := w.avatarOf(sense.Carrier); {
	case sense.Captured:
		flag.moveTo(w.ground.settle(w.ground.standAt(auth.Goal)))
	case carrier != nil:
		flag.Carrier = carrier.Player
		flag.moveTo(carrier.pos())
	case !stays:
		flag.moveTo(w.ground.settle(w.ground.standAt(s.Place)))
	}
}

func readFlag(w *world, s *sensor.Sensor, sense *sensor.FlagSense) {
	if flag, _ := flags.find(w.frame, s.ID); flag != nil {
		sense.Carrier, sense.Captured, sense.CapturedBy = flag.Carrier, flag.Captured, flag.CapturedBy
	}
}
