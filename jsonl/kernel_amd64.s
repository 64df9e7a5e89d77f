//go:build !purego

#include "textflag.h"

DATA consts<>+0(SB)/4, $0x22222222 // quote
DATA consts<>+4(SB)/4, $0x5c5c5c5c // backslash
DATA consts<>+8(SB)/4, $0x1f1f1f1f // the last control code

// The common escape letters, each at the index of its low four bits.
DATA consts<>+16(SB)/8, $0x0066007400720000
DATA consts<>+24(SB)/8, $0x2f6e005c00000000
GLOBL consts<>(SB), RODATA|NOPTR, $32

// MASK gathers the comparisons in Y2 and Y3 into 64 bits.
#define MASK(out) \
	VPMOVMSKB Y2, out \
	VPMOVMSKB Y3, AX  \
	SHLQ      $32, AX \
	ORQ       AX, out

// func markStopsAVX2(s string, stops *uint64) (escaped bool)
TEXT ·markStopsAVX2(SB), NOSPLIT, $0-25
	MOVQ           s_base+0(FP), SI
	MOVQ           s_len+8(FP), DX
	MOVQ           stops+16(FP), DI
	LEAQ           -64(SI)(DX*1), DX        // where the last whole block may start
	XORQ           BX, BX                   // 1 if the last block ended inside an escape
	MOVQ           $0xaaaaaaaaaaaaaaaa, R13
	VPBROADCASTD   consts<>+0(SB), Y8
	VPBROADCASTD   consts<>+4(SB), Y9
	VPBROADCASTD   consts<>+8(SB), Y10
	VBROADCASTI128 consts<>+16(SB), Y11

block:
	CMPQ     SI, DX
	JGT      done
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VPCMPEQB Y0, Y8, Y2
	VPCMPEQB Y1, Y8, Y3
	MASK(R8)                  // quotes
	VPCMPEQB Y0, Y9, Y2
	VPCMPEQB Y1, Y9, Y3
	MASK(R9)                  // backslashes
	VPMINUB  Y0, Y10, Y2
	VPMINUB  Y1, Y10, Y3
	VPCMPEQB Y0, Y2, Y2
	VPCMPEQB Y1, Y3, Y3
	MASK(R10)                 // control codes
	VPSHUFB  Y0, Y11, Y2
	VPSHUFB  Y1, Y11, Y3
	VPCMPEQB Y0, Y2, Y2
	VPCMPEQB Y1, Y3, Y3
	MASK(R11)                 // common escape letters
	ORQ      R8, R11

	// A subtraction carries through each run of backslashes, which leaves
	// the run's parity on the byte after it.
	ANDNQ R9, BX, AX
	LEAQ  (AX)(AX*1), CX
	ORQ   R13, CX
	SUBQ  AX, CX
	XORQ  R13, CX
	ORQ   R9, BX
	MOVQ  CX, R12
	XORQ  BX, R12        // escaped bytes
	ANDQ  R9, CX
	SHRQ  $63, CX
	MOVQ  CX, BX

	ANDNQ R8, R12, R8
	ANDNQ R12, R11, R11
	ORQ   R10, R8
	ORQ   R11, R8
	MOVQ  R8, (DI)
	ADDQ  $64, SI
	ADDQ  $8, DI
	JMP   block

done:
	VZEROUPPER
	MOVB BX, escaped+24(FP)
	RET

// func skipToPairAVX2(s string, i, gap int, first, last, fold byte) int
TEXT ·skipToPairAVX2(SB), NOSPLIT, $0-48
	MOVQ         s_base+0(FP), SI
	MOVQ         s_len+8(FP), DX
	MOVQ         i+16(FP), DI
	MOVQ         gap+24(FP), BX
	SUBQ         BX, DX
	SUBQ         $64, DX
	ADDQ         SI, BX
	VPBROADCASTB first+32(FP), Y8
	VPBROADCASTB last+33(FP), Y9
	VPBROADCASTB fold+34(FP), Y10

block:
	CMPQ     DI, DX
	JGT      done
	VPOR     (SI)(DI*1), Y10, Y0
	VPOR     32(SI)(DI*1), Y10, Y1
	VPOR     (BX)(DI*1), Y10, Y2
	VPOR     32(BX)(DI*1), Y10, Y3
	VPCMPEQB Y0, Y8, Y0
	VPCMPEQB Y1, Y8, Y1
	VPCMPEQB Y2, Y9, Y2
	VPCMPEQB Y3, Y9, Y3
	VPAND    Y0, Y2, Y2
	VPAND    Y1, Y3, Y3
	MASK(R8)
	JNZ      hit
	ADDQ     $64, DI
	JMP      block

hit:
	TZCNTQ R8, CX
	ADDQ   CX, DI

done:
	VZEROUPPER
	MOVQ DI, ret+40(FP)
	RET
