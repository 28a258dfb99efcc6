package transport

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	frames "golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// peer is the server's end of one connection, which a test scripts frame by frame.
type peer struct {
	*frames.Framer
	net.Conn
}

func scripted(t *testing.T, settings []frames.Setting, script func(peer)) Pool {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var serving sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
	serving.Go(func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		p := peer{frames.NewFramer(conn, conn), conn}
		p.AllowIllegalWrites = true
		_, _ = io.CopyN(io.Discard, conn, int64(len(preface)))
		_ = p.WriteSettings(settings...)
		script(p)
		_, _ = io.Copy(io.Discard, conn)
	})
	return NewPool([]Endpoint{http2At(listener.Addr().String(), nil)})
}

// await reads up to the next frame of a type.
func (p peer) await(kind frames.FrameType) {
	for frame, err := p.ReadFrame(); err == nil && frame.Header().Type != kind; {
		frame, err = p.ReadFrame()
	}
}

func block(namesAndValues ...string) []byte {
	var encoded bytes.Buffer
	encoder := hpack.NewEncoder(&encoded)
	encoder.SetMaxDynamicTableSize(0)
	for i := 0; i < len(namesAndValues); i += 2 {
		_ = encoder.WriteField(hpack.HeaderField{Name: namesAndValues[i], Value: namesAndValues[i+1]})
	}
	return encoded.Bytes()
}

func (p peer) headers(ends bool, namesAndValues ...string) {
	_ = p.WriteHeaders(frames.HeadersFrameParam{
		StreamID: 1, BlockFragment: block(namesAndValues...), EndHeaders: true, EndStream: ends,
	})
}

func TestOnlyARefusalSaysThatARequestWasNotProcessed(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(peer)
		want   error
	}{
		"refused":           {func(p peer) { _ = p.WriteRSTStream(1, frames.ErrCodeRefusedStream) }, ErrRefused},
		"past the last id":  {func(p peer) { _ = p.WriteGoAway(0, frames.ErrCodeNo, nil) }, ErrRefused},
		"another reset":     {func(p peer) { _ = p.WriteRSTStream(1, frames.ErrCodeInternal) }, streamReset(2)},
		"reset as no error": {func(p peer) { _ = p.WriteRSTStream(1, frames.ErrCodeNo) }, streamReset(0)},
		"refused after its headers": {func(p peer) {
			p.headers(false, ":status", "200")
			_ = p.WriteRSTStream(1, frames.ErrCodeRefusedStream)
		}, streamReset(codeCancel)},
		"within the last id, and dropped": {func(p peer) {
			_ = p.WriteGoAway(1, frames.ErrCodeNo, nil)
			_ = p.Conn.(*net.TCPConn).CloseWrite()
		}, io.EOF},
		"within the last id, and answered in pieces": {func(p peer) {
			_ = p.WriteGoAway(1, frames.ErrCodeNo, nil)
			whole := block(":status", "200", "content-length", "2")
			_ = p.WriteHeaders(frames.HeadersFrameParam{
				StreamID: 1, BlockFragment: whole[:3], PadLength: 9, Priority: frames.PriorityParam{Weight: 1},
			})
			_ = p.WriteContinuation(1, true, whole[3:])
			_ = p.WriteDataPadded(1, true, []byte("ok"), make([]byte, 5))
		}, nil},
		"a body that is too short": {func(p peer) { p.headers(true, ":status", "200", "content-length", "2") }, ErrCutShort},
		"no status":                {func(p peer) { p.headers(true, "server", "x") }, ErrMalformed},
		"only an interim reply":    {func(p peer) { p.headers(true, ":status", "100") }, ErrMalformed},
		"a line break in a value":  {func(p peer) { p.headers(true, ":status", "200", "a", "b\r\nc: d") }, ErrMalformed},
		"data before headers":      {func(p peer) { _ = p.WriteData(1, true, nil) }, ErrMalformed},
		"too much padding":         {func(p peer) { _ = p.WriteRawFrame(frames.FrameData, flagPadded, 1, []byte{9}) }, ErrMalformed},
		"no frame":                 {func(p peer) { _, _ = io.WriteString(p, "HTTP/1.1 200 OK\r\n\r\n") }, ErrMalformed},
		"endless headers": {func(p peer) {
			_ = p.WriteHeaders(frames.HeadersFrameParam{StreamID: 1, BlockFragment: block(":status", "200")})
			for filler := block("a", strings.Repeat("b", 999)); p.WriteContinuation(1, false, filler) == nil; {
			}
		}, ErrTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			conn := open(t, scripted(t, nil, func(p peer) {
				p.await(frames.FrameHeaders)
				c.answer(p)
			}))
			_, err := conn.Exchange(post("/", ""), inAMinute())
			if !errors.Is(err, c.want) || errors.Is(err, ErrRefused) != errors.Is(c.want, ErrRefused) {
				t.Errorf("got %v, want %v", err, c.want)
			}
		})
	}
}

func TestAServerThatNeverFinishesEndsInATimeout(t *testing.T) {
	for name, answer := range map[string]func(peer){
		"a window that never opens": func(peer) {},
		"empty headers without end": func(p peer) {
			_ = p.WriteHeaders(frames.HeadersFrameParam{StreamID: 1, BlockFragment: block(":status", "200")})
			for p.WriteContinuation(1, false, nil) == nil {
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			conn := open(t, scripted(t, []frames.Setting{{ID: frames.SettingInitialWindowSize}}, func(p peer) {
				p.await(frames.FrameHeaders)
				answer(p)
			}))
			_, err := conn.Exchange(post("/", "body"), time.Now().Add(100*time.Millisecond))
			if !errors.Is(err, os.ErrDeadlineExceeded) || conn.open.usable(time.Now(), 0) {
				t.Errorf("got %v, or the connection is used again", err)
			}
		})
	}
}

func TestABurstEndsAllItsRequestsInOneWrite(t *testing.T) {
	const requests = 50
	for _, body := range []string{"", "body"} {
		ready := make(chan struct{})
		var holding, sending sync.WaitGroup
		holding.Add(requests)
		pool := scripted(t, nil, func(p peer) {
			defer p.Close()
			for p.await(frames.FrameSettings); ; { // and its acknowledgement
				if frame, err := p.ReadFrame(); err != nil || frame.Header().Type == frames.FrameSettings {
					break
				}
			}
			for range min(len(body), 1) * requests {
				p.await(frames.FrameData)
			}
			holding.Wait()
			close(ready)
			segment := make([]byte, 1<<16)
			n, _ := p.Read(segment)
			ends, reader := 0, frames.NewFramer(nil, bytes.NewReader(segment[:n]))
			for frame, err := reader.ReadFrame(); err == nil; frame, err = reader.ReadFrame() {
				ends += int(frame.Header().Flags & flagEndStream)
			}
			if ends != requests {
				t.Errorf("with the body %q, one read ended %d requests", body, ends)
			}
		})
		conns := make([]*Conn, requests)
		for i := range conns {
			conns[i] = open(t, pool)
		}
		for _, conn := range conns {
			conn.HoldFor(func() {
				holding.Done()
				<-ready
			})
			sending.Go(func() { _, _ = conn.Exchange(post("/", body), inAMinute()) })
		}
		sending.Wait()
	}
}

// FuzzReplyHeaders compares with the library's decoder.
func FuzzReplyHeaders(f *testing.F) {
	f.Add(block(":status", "404", "content-type", "text/plain", "x-id", strings.Repeat("7", 200)))
	f.Add([]byte{0x88, 0x7f})
	f.Fuzz(func(t *testing.T, encoded []byte) {
		head, err := new(headerDecoder).decode(encoded)
		fields, libraryErr := hpack.NewDecoder(0, nil).DecodeFull(encoded)
		if err != nil || libraryErr != nil {
			return
		}
		want := "HTTP/1.1 " + fields[0].Value + "\r\n"
		for _, field := range fields[1:] {
			want += field.Name + ": " + field.Value + "\r\n"
		}
		if string(head) != want+"\r\n" {
			t.Errorf("got %q, want %q", head, want)
		}
	})
}
