package stats

// ExportAtMost is Export with another limit.
var ExportAtMost = (*Service).export
