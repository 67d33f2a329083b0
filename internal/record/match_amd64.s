#include "textflag.h"

// SPREAD fills vector with the byte in AX.
#define SPREAD(vector) \
	IMULL  $0x01010101, AX; \
	MOVL   AX, vector;      \
	PSHUFD $0, vector, vector

// MARK sets the bits of marks, from bit at, for the bytes of X2 that equal those of vector.
#define MARK(vector, at, marks) \
	MOVO     X2, X3;     \
	PCMPEQB  vector, X3; \
	PMOVMSKB X3, AX;     \
	SHLQ     $at, AX;    \
	ORQ      AX, marks

// STEP handles the 16 bytes from at. X4 gathers their top bits.
#define STEP(at) \
	MOVOU at(SI), X2; \
	POR   X2, X4;     \
	MARK(X0, at, R8); \
	MARK(X1, at, R9)

// func match(chunk *[64]byte, b byte) (delimiters, newlines uint64, high bool)
TEXT ·match(SB), NOSPLIT, $0-33
	MOVQ     chunk+0(FP), SI
	MOVBLZX  b+8(FP), AX
	SPREAD(X0)
	MOVL     $10, AX
	SPREAD(X1)
	XORL     R8, R8
	XORL     R9, R9
	PXOR     X4, X4
	STEP(0)
	STEP(16)
	STEP(32)
	STEP(48)
	MOVQ     R8, delimiters+16(FP)
	MOVQ     R9, newlines+24(FP)
	PMOVMSKB X4, AX
	TESTL    AX, AX
	SETNE    high+32(FP)
	RET
