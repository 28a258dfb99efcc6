package compat

import (
	"reflect"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/reports"
	"seckillctl/scenarios"
	"seckillctl/schemas"
	"seckillctl/server"
)

// These are all the exported names of release 1 outside internal/. Never remove or rename one here.

var releasedTypes = map[string]reflect.Type{
	"chaos.Blow":                  reflect.TypeFor[chaos.Blow](),
	"chaos.Bundled":               reflect.TypeFor[chaos.Bundled](),
	"chaos.Kind":                  reflect.TypeFor[chaos.Kind](),
	"chaos.Run":                   reflect.TypeFor[chaos.Run](),
	"chaos.Victim":                reflect.TypeFor[chaos.Victim](),
	"reports.Absence":             reflect.TypeFor[reports.Absence](),
	"reports.Capacity":            reflect.TypeFor[reports.Capacity](),
	"reports.CapacityQuestion":    reflect.TypeFor[reports.CapacityQuestion](),
	"reports.Comparison":          reflect.TypeFor[reports.Comparison](),
	"reports.Report":              reflect.TypeFor[reports.Report](),
	"reports.Status":              reflect.TypeFor[reports.Status](),
	"reports.Summary":             reflect.TypeFor[reports.Summary](),
	"reports.Verdict":             reflect.TypeFor[reports.Verdict](),
	"scenarios.Bots":              reflect.TypeFor[scenarios.Bots](),
	"scenarios.Client":            reflect.TypeFor[scenarios.Client](),
	"scenarios.Crowd":             reflect.TypeFor[scenarios.Crowd](),
	"scenarios.Duration":          reflect.TypeFor[scenarios.Duration](),
	"scenarios.Fault":             reflect.TypeFor[scenarios.Fault](),
	"scenarios.Items":             reflect.TypeFor[scenarios.Items](),
	"scenarios.OutcomeThresholds": reflect.TypeFor[scenarios.OutcomeThresholds](),
	"scenarios.Percent":           reflect.TypeFor[scenarios.Percent](),
	"scenarios.Quantity":          reflect.TypeFor[scenarios.Quantity](),
	"scenarios.Rate":              reflect.TypeFor[scenarios.Rate](),
	"scenarios.Ratio":             reflect.TypeFor[scenarios.Ratio](),
	"scenarios.Sale":              reflect.TypeFor[scenarios.Sale](),
	"scenarios.Scenario":          reflect.TypeFor[scenarios.Scenario](),
	"scenarios.Settle":            reflect.TypeFor[scenarios.Settle](),
	"scenarios.Stack":             reflect.TypeFor[scenarios.Stack](),
	"scenarios.Stage":             reflect.TypeFor[scenarios.Stage](),
	"scenarios.Thresholds":        reflect.TypeFor[scenarios.Thresholds](),
	"server.Addresses":            reflect.TypeFor[server.Addresses](),
	"server.Config":               reflect.TypeFor[server.Config](),
	"server.Strategy":             reflect.TypeFor[server.Strategy](),
	"server.Trial":                reflect.TypeFor[server.Trial](),
	"stack.AckLoser":              reflect.TypeFor[stack.AckLoser](),
	"stack.Chunk":                 reflect.TypeFor[stack.Chunk](),
	"stack.Link":                  reflect.TypeFor[stack.Link](),
	"stack.Locator":               reflect.TypeFor[stack.Locator](),
	"stack.Node":                  reflect.TypeFor[stack.Node](),
	"stack.Options":               reflect.TypeFor[stack.Options](),
	"stack.Redis":                 reflect.TypeFor[stack.Redis](),
	"stack.Stack":                 reflect.TypeFor[stack.Stack](),
	"stack.Tamper":                reflect.TypeFor[stack.Tamper](),
	"stack.Valve":                 reflect.TypeFor[stack.Valve](),
}

var releasedConstants = map[string]any{
	"chaos.Storm":           chaos.Storm,
	"chaos.StormAbout":      chaos.StormAbout,
	"reports.Broken":        reports.Broken,
	"reports.Complete":      reports.Complete,
	"reports.Fail":          reports.Fail,
	"reports.FormatVersion": reports.FormatVersion,
	"reports.Inconclusive":  reports.Inconclusive,
	"reports.Pass":          reports.Pass,
	"reports.Unfinished":    reports.Unfinished,
	"scenarios.MaxQPS":      scenarios.MaxQPS,
	"scenarios.MaxRate":     scenarios.MaxRate,
	"schemas.Report":        schemas.Report,
	"schemas.Scenario":      schemas.Scenario,
	"schemas.Target":        schemas.Target,
	"stack.ChildCommand":    stack.ChildCommand,
}

var releasedVariables = map[string]any{
	"chaos.Kinds":          &chaos.Kinds,
	"reports.BuyerFormats": &reports.BuyerFormats,
	"schemas.Files":        &schemas.Files,
	"server.Views":         &server.Views,
	"stack.Choices":        &stack.Choices,
	"stack.ErrNoRedis":     &stack.ErrNoRedis,
}

var releasedFunctions = map[string]any{
	"chaos.Names":            chaos.Names,
	"chaos.NeedsLinks":       chaos.NeedsLinks,
	"chaos.NewBundled":       chaos.NewBundled,
	"chaos.ParseFault":       chaos.ParseFault,
	"chaos.Schedule":         chaos.Schedule,
	"chaos.ScheduleOwn":      chaos.ScheduleOwn,
	"chaos.Validate":         chaos.Validate,
	"chaos.ValidateTimes":    chaos.ValidateTimes,
	"reports.FormatOf":       reports.FormatOf,
	"reports.Formats":        reports.Formats,
	"reports.NewCapacity":    reports.NewCapacity,
	"reports.NewComparison":  reports.NewComparison,
	"reports.Open":           reports.Open,
	"reports.OpenCapacity":   reports.OpenCapacity,
	"reports.OpenComparison": reports.OpenComparison,
	"reports.Reaudit":        reports.Reaudit,
	"reports.Recheck":        reports.Recheck,
	"reports.SummaryFormats": reports.SummaryFormats,
	"scenarios.Default":      scenarios.Default,
	"scenarios.Load":         scenarios.Load,
	"scenarios.Names":        scenarios.Names,
	"server.Describe":        server.Describe,
	"server.ServeAPI":        server.ServeAPI,
	"server.ServeWorker":     server.ServeWorker,
	"server.Strategies":      server.Strategies,
	"stack.Await":            stack.Await,
	"stack.Installed":        stack.Installed,
	"stack.NeedsRealRedis":   stack.NeedsRealRedis,
	"stack.RedisProgram":     stack.RedisProgram,
	"stack.RunChild":         stack.RunChild,
	"stack.Start":            stack.Start,
	"stack.Validate":         stack.Validate,
}
