	.text
	.file	"pointers_levelzero"
	.globl	main
	.p2align	4, 0x90
	.type	main,@function
main:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	pushq	%r15
	.cfi_def_cfa_offset 24
	pushq	%r14
	.cfi_def_cfa_offset 32
	pushq	%r13
	.cfi_def_cfa_offset 40
	pushq	%r12
	.cfi_def_cfa_offset 48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	subq	$296, %rsp
	.cfi_def_cfa_offset 352
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movl	$4096, %esi
	movl	$5, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %rbx
	movl	$4096, %esi
	movl	$5, %edi
	callq	anydsl_alloc_unified@PLT
	movq	%rax, %r14
	movl	$4096, %esi
	movl	$5, %edi
	callq	anydsl_alloc_host@PLT
	movq	%rax, %r15
	movl	$8, %edi
	callq	zeros_34531
	movq	%rax, %r12
	leaq	12(%rbx), %rax
	movq	%rax, (%r12)
	movq	%r14, 40(%rsp)
	leaq	20(%r14), %rax
	movq	%rax, 8(%r12)
	movq	%r15, 32(%rsp)
	leaq	28(%r15), %rax
	movq	%rax, 16(%r12)
	leaq	4096(%rbx), %rax
	movq	%rax, 24(%r12)
	movl	$5, %edi
	callq	anydsl_synchronize@PLT
	movq	(%r12), %rax
	movq	24(%r12), %rcx
	movq	%rcx, 48(%rsp)
	leaq	48(%rsp), %rcx
	movq	%rcx, 248(%rsp)
	movabsq	$34359738376, %rcx
	movq	%rcx, 104(%rsp)
	movq	%rcx, 112(%rsp)
	movq	%rcx, 120(%rsp)
	movw	$257, 4(%rsp)
	movq	%rax, 56(%rsp)
	leaq	56(%rsp), %rax
	movq	%rax, 256(%rsp)
	movabsq	$4294967360, %r15
	movq	%r15, 128(%rsp)
	movl	$1, 136(%rsp)
	movq	%r15, 140(%rsp)
	movl	$1, 148(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	12(%rsp), %rax
	leaq	128(%rsp), %r10
	leaq	120(%rsp), %r11
	leaq	112(%rsp), %r14
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_2(%rip), %rdx
	leaq	136(%rsp), %rcx
	leaq	148(%rsp), %r8
	leaq	256(%rsp), %r9
	movl	$5, %edi
	pushq	$2
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%r10
	.cfi_adjust_cfa_offset 8
	pushq	%r11
	.cfi_adjust_cfa_offset 8
	pushq	%r14
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$48, %rsp
	.cfi_adjust_cfa_offset -48
	movl	$1, %edi
	callq	zeros_34531
	movq	%rax, %r13
	leaq	52(%rbx), %rsi
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$5, %edi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%rax, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movslq	(%r13), %rbp
	xorl	%edi, %edi
	movq	%r13, %rsi
	callq	anydsl_release@PLT
	leaq	_34060(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%rbp, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$10, %rbp
	je	.LBB0_2
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$10, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_2:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movl	$1, %edi
	callq	zeros_34531
	movq	%rax, %r13
	leaq	4088(%rbx), %rsi
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$5, %edi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%rax, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movslq	(%r13), %rbp
	xorl	%edi, %edi
	movq	%r13, %rsi
	callq	anydsl_release@PLT
	leaq	_34133(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%rbp, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$101, %rbp
	je	.LBB0_4
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$101, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_4:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movl	$32, %esi
	movl	$5, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r13
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	xorl	%edi, %edi
	movq	%r12, %rsi
	xorl	%edx, %edx
	movl	$5, %ecx
	movq	%rax, %r8
	xorl	%r9d, %r9d
	pushq	$24
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movq	%r13, 72(%rsp)
	leaq	72(%rsp), %rax
	movq	%rax, 64(%rsp)
	movl	$8, 8(%rsp)
	movl	$8, 12(%rsp)
	movl	$8, 16(%rsp)
	movb	$1, 2(%rsp)
	movabsq	$4294967299, %rax
	movq	%rax, 152(%rsp)
	movl	$1, 160(%rsp)
	movabsq	$4294967297, %rax
	movq	%rax, 164(%rsp)
	movl	$1, 172(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	10(%rsp), %rax
	leaq	24(%rsp), %r10
	leaq	20(%rsp), %r11
	leaq	16(%rsp), %r14
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_3(%rip), %rdx
	leaq	160(%rsp), %rcx
	leaq	172(%rsp), %r8
	leaq	72(%rsp), %r9
	movl	$5, %edi
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%r10
	.cfi_adjust_cfa_offset 8
	pushq	%r11
	.cfi_adjust_cfa_offset 8
	pushq	%r14
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$48, %rsp
	.cfi_adjust_cfa_offset -48
	movl	$5, %edi
	callq	anydsl_synchronize@PLT
	movl	$1, %edi
	callq	zeros_34531
	movq	%rax, %rbp
	leaq	16(%rbx), %rsi
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$5, %edi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%rax, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movslq	(%rbp), %r14
	xorl	%edi, %edi
	movq	%rbp, %rsi
	callq	anydsl_release@PLT
	leaq	_34218(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%r14, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$20, %r14
	je	.LBB0_6
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$20, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_6:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movq	40(%rsp), %rax
	movslq	24(%rax), %r14
	leaq	_34254(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%r14, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$21, %r14
	je	.LBB0_8
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$21, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_8:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movq	32(%rsp), %rax
	movslq	32(%rax), %r14
	leaq	_34287(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%r14, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$22, %r14
	je	.LBB0_10
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$22, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_10:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movl	$4, %edi
	callq	zeros_34531
	movq	%rax, %rbp
	leaq	800(%rbx), %rax
	movq	%rax, (%rbp)
	movl	$8, 8(%rbp)
	movl	$5, %edi
	callq	anydsl_synchronize@PLT
	movl	8(%rbp), %eax
	movq	(%rbp), %rcx
	movq	%rcx, 264(%rsp)
	movl	%eax, 272(%rsp)
	leaq	264(%rsp), %rax
	movq	%rax, 80(%rsp)
	movl	$12, 20(%rsp)
	movl	$8, 24(%rsp)
	movl	$16, 28(%rsp)
	movb	$2, 3(%rsp)
	movq	%r15, 176(%rsp)
	movl	$1, 184(%rsp)
	movq	%r15, 188(%rsp)
	movl	$1, 196(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	11(%rsp), %rax
	leaq	36(%rsp), %r10
	leaq	32(%rsp), %r11
	leaq	28(%rsp), %r14
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_4(%rip), %rdx
	leaq	184(%rsp), %rcx
	leaq	196(%rsp), %r8
	leaq	88(%rsp), %r9
	movl	$5, %edi
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%r10
	.cfi_adjust_cfa_offset 8
	pushq	%r11
	.cfi_adjust_cfa_offset 8
	pushq	%r14
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$48, %rsp
	.cfi_adjust_cfa_offset -48
	movl	$1, %edi
	callq	zeros_34531
	movq	%rax, %r14
	movq	%rbx, %rsi
	addq	$828, %rsi
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$5, %edi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%rax, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movslq	(%r14), %r15
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_release@PLT
	leaq	_34384(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%r15, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$37, %r15
	je	.LBB0_12
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$37, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_12:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movq	%r13, 88(%rsp)
	leaq	88(%rsp), %rax
	movq	%rax, 280(%rsp)
	movabsq	$34359738376, %rax
	movq	%rax, 200(%rsp)
	movq	%rax, 208(%rsp)
	movq	%rax, 216(%rsp)
	movw	$257, 6(%rsp)
	movq	%rbx, 96(%rsp)
	leaq	96(%rsp), %rax
	movq	%rax, 288(%rsp)
	movabsq	$4294967297, %rax
	movq	%rax, 224(%rsp)
	movl	$1, 232(%rsp)
	movq	%rax, 236(%rsp)
	movl	$1, 244(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	14(%rsp), %rax
	leaq	224(%rsp), %r10
	leaq	216(%rsp), %r11
	leaq	208(%rsp), %r14
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_5(%rip), %rdx
	leaq	232(%rsp), %rcx
	leaq	244(%rsp), %r8
	leaq	288(%rsp), %r9
	movl	$5, %edi
	pushq	$2
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%r10
	.cfi_adjust_cfa_offset 8
	pushq	%r11
	.cfi_adjust_cfa_offset 8
	pushq	%r14
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$40, %rsp
	.cfi_adjust_cfa_offset -40
	movl	$24, %edx
	movl	$5, %edi
	movq	%r13, %rsi
	xorl	%ecx, %ecx
	movq	%r12, %r8
	xorl	%r9d, %r9d
	pushq	$8
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movq	(%r12), %r14
	movl	$1, %edi
	callq	zeros_34531
	movq	%rax, %r15
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$5, %edi
	movq	%r14, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%rax, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movslq	(%r15), %r14
	xorl	%edi, %edi
	movq	%r15, %rsi
	callq	anydsl_release@PLT
	leaq	_34462(%rip), %rdi
	callq	anydsl_print_string@PLT
	leaq	_34069(%rip), %rdi
	callq	anydsl_print_string@PLT
	movq	%r14, %rdi
	callq	anydsl_print_i64@PLT
	cmpq	$32, %r14
	je	.LBB0_14
	leaq	_34094(%rip), %rdi
	callq	anydsl_print_string@PLT
	movl	$32, %edi
	callq	anydsl_print_i64@PLT
	incl	failures_34100(%rip)
.LBB0_14:
	movl	$10, %edi
	callq	anydsl_print_char@PLT
	movl	$5, %edi
	movq	%r13, %rsi
	callq	anydsl_release@PLT
	movl	$5, %edi
	movq	%rbx, %rsi
	callq	anydsl_release@PLT
	movl	$5, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_release@PLT
	movl	$5, %edi
	movq	32(%rsp), %rsi
	callq	anydsl_release_host@PLT
	xorl	%edi, %edi
	movq	%r12, %rsi
	callq	anydsl_release@PLT
	xorl	%edi, %edi
	movq	%rbp, %rsi
	callq	anydsl_release@PLT
	callq	anydsl_print_flush@PLT
	xorl	%eax, %eax
	cmpl	$0, failures_34100(%rip)
	setne	%al
	addq	$296, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%r12
	.cfi_def_cfa_offset 40
	popq	%r13
	.cfi_def_cfa_offset 32
	popq	%r14
	.cfi_def_cfa_offset 24
	popq	%r15
	.cfi_def_cfa_offset 16
	popq	%rbp
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	main, .Lfunc_end0-main
	.cfi_endproc

	.p2align	4, 0x90
	.type	zeros_34531,@function
zeros_34531:
	.cfi_startproc
	pushq	%r14
	.cfi_def_cfa_offset 16
	pushq	%rbx
	.cfi_def_cfa_offset 24
	pushq	%rax
	.cfi_def_cfa_offset 32
	.cfi_offset %rbx, -24
	.cfi_offset %r14, -16
	movl	%edi, %ebx
	movslq	%edi, %r14
	leaq	(,%r14,4), %rsi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	testl	%r14d, %r14d
	jle	.LBB1_3
	xorl	%ecx, %ecx
	.p2align	4, 0x90
.LBB1_2:
	movl	$0, (%rax,%rcx,4)
	incq	%rcx
	cmpl	%ebx, %ecx
	jl	.LBB1_2
.LBB1_3:
	addq	$8, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end1:
	.size	zeros_34531, .Lfunc_end1-zeros_34531
	.cfi_endproc

	.type	.L__unnamed_2,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_2:
	.asciz	"_33994"
	.size	.L__unnamed_2, 7

	.type	_34060,@object
	.section	.rodata,"a",@progbits
_34060:
	.asciz	"inside"
	.size	_34060, 7

	.type	_34069,@object
_34069:
	.asciz	" = "
	.size	_34069, 4

	.type	_34094,@object
	.p2align	4, 0x0
_34094:
	.asciz	" FAILED, wanted "
	.size	_34094, 17

	.type	failures_34100,@object
	.local	failures_34100
	.comm	failures_34100,4,4
	.type	_34133,@object
_34133:
	.asciz	"before the end"
	.size	_34133, 15

	.type	.L__unnamed_3,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_3:
	.asciz	"_34173"
	.size	.L__unnamed_3, 7

	.type	_34218,@object
	.section	.rodata,"a",@progbits
_34218:
	.asciz	"stored, device"
	.size	_34218, 15

	.type	_34254,@object
_34254:
	.asciz	"stored, unified"
	.size	_34254, 16

	.type	_34287,@object
_34287:
	.asciz	"stored, pinned"
	.size	_34287, 15

	.type	.L__unnamed_4,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_4:
	.asciz	"_34337"
	.size	.L__unnamed_4, 7

	.type	_34384,@object
	.section	.rodata,"a",@progbits
_34384:
	.asciz	"in a struct"
	.size	_34384, 12

	.type	.L__unnamed_5,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_5:
	.asciz	"_34413"
	.size	.L__unnamed_5, 7

	.type	.L__unnamed_1,@object
.L__unnamed_1:
	.asciz	"pointers_levelzero.spv"
	.size	.L__unnamed_1, 23

	.type	_34462,@object
	.section	.rodata,"a",@progbits
_34462:
	.asciz	"from a kernel"
	.size	_34462, 14

	.section	".note.GNU-stack","",@progbits
