package run

// finish writes the summary of a run that has stopped.
func (f *folder) finish(summary *Summary) error { return f.writeSummary(summary) }
