package ratesearch

// Sizing is the fleet for a peak: the bare number of instances, and that number times 1.2 and 1.5 for headroom.
type Sizing struct {
	PeakQPS     int `json:"peak_qps"`
	PerInstance int `json:"qps_per_instance"`
	Bare        int `json:"bare_instances"`
	Least       int `json:"least_instances"`
	Most        int `json:"most_instances"`
}

// Size takes the rate that so many instances held between them.
func Size(peak, held, instances int) Sizing {
	bare := divideUp(peak*instances, held)
	return Sizing{
		PeakQPS: peak, PerInstance: held / instances, Bare: bare, Least: divideUp(bare*12, 10),
		Most: divideUp(bare*15, 10),
	}
}

func divideUp(a, b int) int { return (a + b - 1) / b }
