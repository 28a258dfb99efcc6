// Package tracing follows a purchase from its request, across the queue, into the ledger.
package tracing

import (
	"context"
	"math/rand/v2"
	"net/url"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
)

const (
	parentHeader = "traceparent"
	flushTimeout = time.Second
)

// Tracer makes the spans. A nil one makes none, at no cost.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// Open returns nil if the settings name no collector.
func Open(ctx context.Context, config settings.Traces, service string) (*Tracer, error) {
	if config.Endpoint == "" {
		return nil, nil
	}
	endpoint, err := url.Parse(config.Endpoint)
	if err != nil {
		return nil, err
	}
	if endpoint.Path == "" || endpoint.Path == "/" {
		endpoint.Path = "/v1/traces"
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint.String()))
	if err != nil {
		return nil, err
	}
	var share sdk.Sampler = randomSampler(config.Sample / 100)
	if service == Worker {
		share = sdk.AlwaysSample() // only sampled orders carry a trace
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithSampler(share),
		sdk.WithResource(resource.NewSchemaless(attribute.String("service.name", service))))
	return &Tracer{provider, provider.Tracer("seckillctl")}, nil
}

// randomSampler samples a share of the spans at random. It ignores the caller's sampled flag and the trace id, which
// the usual ratio sampler uses: clients could choose both, and have every request traced.
type randomSampler float64

func (l randomSampler) ShouldSample(sdk.SamplingParameters) sdk.SamplingResult {
	if rand.Float64() < float64(l) {
		return sdk.SamplingResult{Decision: sdk.RecordAndSample}
	}
	return sdk.SamplingResult{Decision: sdk.Drop}
}

func (randomSampler) Description() string { return "random" }

// The services.
const (
	API    = "seckill-api"
	Worker = "seckill-worker"
)

// Buy starts the span of a purchase under the caller's traceparent, and notes it in the order if it is sampled.
// The tracer must not be nil.
func (t *Tracer) Buy(parent string, saleID int64, order *sale.Order) (end func(sale.Outcome)) {
	ctx, span := t.tracer.Start(contextWithParent(parent), "buy",
		trace.WithSpanKind(trace.SpanKindServer), orderAttributes(saleID, order))
	if span.SpanContext().IsSampled() {
		carrier := propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(ctx, carrier)
		order.Trace = carrier[parentHeader]
	}
	return func(outcome sale.Outcome) {
		span.SetAttributes(attribute.String("seckill.outcome", outcome.String()))
		span.End()
	}
}

// Written records the transaction that took a traced order, which began at the given time and has just ended.
func (t *Tracer) Written(saleID int64, order *sale.Order, began time.Time) {
	if t != nil && order.Trace != "" {
		_, span := t.tracer.Start(contextWithParent(order.Trace), "store order",
			trace.WithSpanKind(trace.SpanKindConsumer), trace.WithTimestamp(began), orderAttributes(saleID, order))
		span.End()
	}
}

// Close sends the spans that are waiting.
func (t *Tracer) Close() {
	if t != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		_ = t.provider.Shutdown(ctx) // an unreachable collector must not delay the exit
	}
}

func contextWithParent(parent string) context.Context {
	return propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{parentHeader: parent})
}

func orderAttributes(saleID int64, order *sale.Order) trace.SpanStartOption {
	return trace.WithAttributes(attribute.Int64("seckill.sale", saleID), attribute.String("seckill.order", order.ID))
}
