package reply

import (
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/internal/nocopy"
)

var decompressors = map[string]func(dst, src []byte, limit int) ([]byte, error){
	"gzip":    fasthttp.AppendGunzipBytesWithLimit,
	"x-gzip":  fasthttp.AppendGunzipBytesWithLimit,
	"deflate": fasthttp.AppendInflateBytesWithLimit,
	"br":      fasthttp.AppendUnbrotliBytesWithLimit,
	"zstd":    fasthttp.AppendUnzstdBytesWithLimit,
}

// decodeReply leaves the body as plain UTF-8, for the rules and for whoever shows it.
// A body that cannot be decoded is replaced by the reason, which says more than its bytes would.
func decodeReply(response *fasthttp.Response) error {
	body, codings, contentType := response.Body(), response.Header.ContentEncoding(), response.Header.ContentType()
	if isPlain(body, nocopy.String(codings), nocopy.String(contentType)) {
		return nil
	}
	body, err := DecodeBody(body, nocopy.String(codings), nocopy.String(contentType), transport.MaxBody)
	if err != nil {
		body = []byte(err.Error())
	}
	response.SetBody(body)
	return err
}

// isPlain knows the usual reply without allocating.
func isPlain(body []byte, codings, contentType string) bool {
	_, parameters, _ := strings.Cut(contentType, ";")
	mayHaveBOM := len(body) > 0 && body[0] >= 0xef
	return codings == "" && !mayHaveBOM &&
		(parameters == "" || strings.EqualFold(strings.TrimSpace(parameters), "charset=utf-8"))
}

// DecodeBody undoes the Content-Encoding, up to limit bytes, and then the charset. As in a browser, a BOM overrules
// the charset, and a name that means nothing, as in "Content-Encoding: UTF-8", is passed over.
func DecodeBody(body []byte, codings, contentType string, limit int) (_ []byte, err error) {
	if isPlain(body, codings, contentType) {
		return body, nil
	}
	for _, coding := range slices.Backward(strings.Split(strings.ToLower(codings), ",")) {
		coding = strings.TrimSpace(coding)
		if decompress := decompressors[coding]; decompress != nil && len(body) > 0 {
			if body, err = decompress(nil, body, limit); err != nil {
				return nil, fmt.Errorf("the body cannot be decoded as %s: %w", coding, err)
			}
		}
	}
	body, _, err = transform.Bytes(unicode.BOMOverride(charsetOf(contentType).NewDecoder()), body)
	return body, err
}

func charsetOf(contentType string) encoding.Encoding {
	_, parameters, _ := mime.ParseMediaType(contentType) // one that is malformed declares nothing
	charset, err := htmlindex.Get(parameters["charset"])
	if err != nil || charset == unicode.UTF8 { // its decoder would make ids with invalid bytes look alike
		return encoding.Nop
	}
	return charset
}
