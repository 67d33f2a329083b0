package record

// Charset is the session character set: how the text in records is encoded.
type Charset uint8

// UTF8 is the default.
const UTF8 Charset = 0
