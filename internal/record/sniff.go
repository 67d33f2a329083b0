package record

import (
	"bytes"
	"slices"
)

const (
	useVarText = `For delimited text, put SET RECORD VARTEXT "," (with the file's delimiter) before DEFINE.`
	// sniffSize is how many bytes a guess at the kind of a file rests on.
	sniffSize = 64
)

var (
	newline       = []byte("\n")
	byteOrderMark = []byte("\xef\xbb\xbf")
)

func trimLineEnds(data []byte) []byte { return bytes.TrimRight(data, "\r\n") }

func isBlank(data []byte) bool { return len(bytes.TrimLeft(data, "\r\n")) == 0 }

func sample(data []byte) []byte { return data[:min(len(data), sniffSize)] }

func looksLikeText(data []byte) bool {
	return !slices.ContainsFunc(sample(data), func(b byte) bool { return b < ' ' && b != '\t' && b != '\r' && b != '\n' })
}

func hasUTF16Mark(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

// looksLikeUTF16 reports whether every second byte is zero, and no other.
func looksLikeUTF16(head []byte) bool {
	head = sample(head)
	for i := 1; i < len(head); i++ {
		if (head[i] == 0) == (head[i-1] == 0) {
			return false
		}
	}
	return len(head) >= 8
}

// likelyDelimiter returns the usual delimiter that is most frequent in line, leaving out the one in use.
func likelyDelimiter(line, inUse []byte) (delimiter byte, count int) {
	for _, candidate := range []byte(",|\t;") {
		if n := bytes.Count(line, []byte{candidate}); n > count && !bytes.Equal(inUse, []byte{candidate}) {
			delimiter, count = candidate, n
		}
	}
	return delimiter, count
}
