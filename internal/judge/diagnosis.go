package judge

const (
	queueDepth   = "seckill_queue_depth"
	queueBacklog = 10 // messages; a writer that keeps up leaves fewer waiting
)

// Metric is one series of the server's own metrics.
type Metric struct {
	Name          string            `json:"name"`
	Metric        string            `json:"metric"`
	Labels        map[string]string `json:"labels"`
	Value         float64           `json:"value" jsonschema:"a counter's rise over the run, or a gauge's peak, summed over the addresses"`
	PeakPerSecond *float64          `json:"peak_per_second" jsonschema:"a counter's fastest rise; null for a gauge"`
}

func (a *analysis) diagnosis() (list []Metric) {
	for _, m := range a.Diagnosis {
		list = append(list, Metric(m))
	}
	return list
}

// IsRoutine reports a value that every healthy run has.
func (m Metric) IsRoutine() bool {
	return m.Value == 0 || m.Metric == queueDepth && m.Value < queueBacklog
}
