package target

import (
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

// file is a target file as written.
type file struct {
	URL   []string       `yaml:"url"`
	TLS   tlsSpec        `yaml:"tls"`
	Sale  scenarios.Sale `yaml:"sale"`
	Users usersSpec      `yaml:"users"`

	Setup          string             `yaml:"setup"`
	Teardown       string             `yaml:"teardown"`
	CommandTimeout scenarios.Duration `yaml:"command_timeout"`
	Ready          *requestSpec       `yaml:"ready"`

	Login   []stepSpec          `yaml:"login"`
	View    map[string]viewSpec `yaml:"view"`
	Prepare *stepSpec           `yaml:"prepare"`
	Buy     *stepSpec           `yaml:"buy"`
	Poll    *followUpSpec       `yaml:"poll"`
	Pay     *paySpec            `yaml:"pay"`
	Cancel  *followUpSpec       `yaml:"cancel"`

	Audit   auditSpec            `yaml:"audit"`
	Metrics *metricsSpec         `yaml:"metrics"`
	Faults  map[string]faultSpec `yaml:"faults"`
}

type tlsSpec struct {
	CA         string `yaml:"ca"`
	ServerName string `yaml:"server_name"`
}

type followUpSpec struct {
	stepSpec
	Every scenarios.Duration `yaml:"every"`
}

type paySpec struct {
	followUpSpec
	Prepare *stepSpec `yaml:"prepare"`
}

type viewSpec struct {
	Request  requestSpec `yaml:"request"`
	Outcomes []ruleSpec  `yaml:"outcomes"`
}

type metricsSpec struct {
	HTTP    []string          `yaml:"http"`
	Headers map[string]string `yaml:"headers"`
	Show    map[string]string `yaml:"show"`
}

type faultSpec struct {
	Inject  string `yaml:"inject"`
	Heal    string `yaml:"heal"`
	Confirm string `yaml:"confirm"`
}

type usersSpec struct {
	File    string   `yaml:"file"`
	Columns []string `yaml:"columns"`
	ID      string   `yaml:"id"`
	From    int64    `yaml:"from"`
	Count   int      `yaml:"count"`
	Late    int      `yaml:"late"`
}

type stepSpec struct {
	Request  requestSpec            `yaml:"request"`
	Capture  map[string]captureSpec `yaml:"capture"`
	Outcomes []ruleSpec             `yaml:"outcomes"`
}

type requestSpec struct {
	Method  string            `yaml:"method"`
	Path    string            `yaml:"path"`
	Headers map[string]string `yaml:"headers"`
	JSON    input.Value       `yaml:"json"`
	Form    map[string]string `yaml:"form"`
	Body    string            `yaml:"body"`
}

type captureSpec struct {
	JSON    string `yaml:"json"`
	Header  string `yaml:"header"`
	Cookie  string `yaml:"cookie"`
	Matches string `yaml:"matches"`
}

type ruleSpec struct {
	Is       string      `yaml:"is"`
	Status   []int       `yaml:"status"`
	Contains string      `yaml:"contains"`
	Matches  string      `yaml:"matches"`
	JSON     input.Value `yaml:"json"`
}

type auditSpec struct {
	Orders  *probeSpec           `yaml:"orders"`
	Stock   map[string]stockSpec `yaml:"stock"`
	Backlog *probeSpec           `yaml:"backlog"`
}

type probeSpec struct {
	DB       string            `yaml:"db"`
	SQL      string            `yaml:"sql"`
	Redis    string            `yaml:"redis"`
	Command  []string          `yaml:"command"`
	Sum      [][]string        `yaml:"sum"`
	Stream   string            `yaml:"stream"`
	Group    string            `yaml:"group"`
	RabbitMQ string            `yaml:"rabbitmq"`
	VHost    string            `yaml:"vhost"`
	Queue    string            `yaml:"queue"`
	HTTP     string            `yaml:"http"`
	Headers  map[string]string `yaml:"headers"`
	Run      string            `yaml:"run"`
	JSON     string            `yaml:"json"`

	Every scenarios.Duration `yaml:"every"`
}

func (p probeSpec) readsSQL() bool { return p.DB+p.SQL != "" }

func (p probeSpec) readsRedis() bool {
	return p.Redis != "" || p.Command != nil || p.Sum != nil || p.readsStream()
}

func (p probeSpec) readsStream() bool { return p.Stream+p.Group != "" }

func (p probeSpec) readsRabbitMQ() bool { return p.RabbitMQ+p.VHost+p.Queue != "" }

type stockSpec struct {
	probeSpec
	Floor bool `yaml:"floor"`
}
