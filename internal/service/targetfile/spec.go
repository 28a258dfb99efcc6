package targetfile

import (
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/metrics"
	"seckillctl/internal/service/probe"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

// fileSpec is a target file as written.
type fileSpec struct {
	URL   []string       `yaml:"url"`
	TLS   tlsSpec        `yaml:"tls"`
	Sale  scenarios.Sale `yaml:"sale"`
	Users users.Spec     `yaml:"users"`

	Protocol string `yaml:"protocol"`
	Streams  int    `yaml:"streams"`

	Parts   map[string]partSpec `yaml:"parts"`
	Compose string              `yaml:"compose"`

	Reset          string             `yaml:"reset"`
	WarmUp         scenarios.Duration `yaml:"warm_up"`
	Setup          string             `yaml:"setup"`
	Teardown       string             `yaml:"teardown"`
	CommandTimeout scenarios.Duration `yaml:"command_timeout"`
	Ready          *request.Spec      `yaml:"ready"`

	Cookies    bool                `yaml:"cookies"`
	Sessions   *int                `yaml:"sessions"`
	Login      []stepSpec          `yaml:"login"`
	KeepLogins *keepLoginsSpec     `yaml:"keep_logins"`
	View       map[string]viewSpec `yaml:"view"`
	Prepare    []stepSpec          `yaml:"prepare"`
	Buy        *stepSpec           `yaml:"buy"`
	Poll       *followUpSpec       `yaml:"poll"`
	Pay        *paySpec            `yaml:"pay"`
	Cancel     *followUpSpec       `yaml:"cancel"`

	Audit   probe.AuditSpec      `yaml:"audit"`
	Metrics *metrics.Spec        `yaml:"metrics"`
	Faults  map[string]faultSpec `yaml:"faults"`
}

type tlsSpec struct {
	CA         string `yaml:"ca"`
	ServerName string `yaml:"server_name"`
}

type stepSpec struct {
	Name     string                       `yaml:"name"`
	Compute  input.Value                  `yaml:"compute"`
	Request  request.Spec                 `yaml:"request"`
	Capture  map[string]reply.CaptureSpec `yaml:"capture"`
	Outcomes []reply.RuleSpec             `yaml:"outcomes"`
}

type followUpSpec struct {
	stepSpec
	Every scenarios.Duration `yaml:"every"`
}

type paySpec struct {
	followUpSpec
	Prepare []stepSpec `yaml:"prepare"`
}

type viewSpec struct {
	Compute  input.Value      `yaml:"compute"`
	Request  request.Spec     `yaml:"request"`
	Outcomes []reply.RuleSpec `yaml:"outcomes"`
}

type keepLoginsSpec struct {
	Lasts scenarios.Duration `yaml:"lasts"`
	viewSpec
	Capture map[string]reply.CaptureSpec `yaml:"capture"`
}

type faultSpec struct {
	Inject  string `yaml:"inject"`
	Heal    string `yaml:"heal"`
	Confirm string `yaml:"confirm"`
}

type partSpec struct {
	Is string `yaml:"is"`

	Start    string `yaml:"start"`
	Database string `yaml:"database"`
	User     string `yaml:"user"`
	Password string `yaml:"password"`
	Init     string `yaml:"init"`

	Run     string            `yaml:"run"`
	Env     map[string]string `yaml:"env"`
	Dir     string            `yaml:"dir"`
	Files   map[string]string `yaml:"files"`
	Restart string            `yaml:"restart"`

	After []string   `yaml:"after"`
	Ready *readySpec `yaml:"ready"`

	Container string   `yaml:"container"`
	Service   string   `yaml:"service"`
	Address   []string `yaml:"address"`
	Proxy     string   `yaml:"proxy"`
}

type readySpec struct {
	Log  string `yaml:"log"`
	Path string `yaml:"path"`
}
