	.text
	.file	"program"
	.globl	mistake
	.p2align	4, 0x90
	.type	mistake,@function
mistake:
	.cfi_startproc
	pushq	%r14
	.cfi_def_cfa_offset 16
	pushq	%rbx
	.cfi_def_cfa_offset 24
	pushq	%rax
	.cfi_def_cfa_offset 32
	.cfi_offset %rbx, -24
	.cfi_offset %r14, -16
	leaq	_284808(%rip), %rdi
	callq	anydsl_print_string@PLT
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	xorl	%edi, %edi
	movq	%rax, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB0_4
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB0_2
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_6:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB0_6
	jmp	.LBB0_3
.LBB0_2:
	xorl	%r14d, %r14d
.LBB0_3:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_4:
	leaq	_284864(%rip), %rdi
	addq	$8, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	jmp	anydsl_print_string@PLT
.Lfunc_end0:
	.size	mistake, .Lfunc_end0-mistake
	.cfi_endproc

	.globl	replayed
	.p2align	4, 0x90
	.type	replayed,@function
replayed:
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
	subq	$328, %rsp
	.cfi_def_cfa_offset 384
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movsd	%xmm1, 80(%rsp)
	movss	%xmm0, 36(%rsp)
	movq	%rsi, %r13
	movl	%edi, %ebp
	movl	$4, %esi
	movl	$2, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r15
	movl	$4, %esi
	movl	$2, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r12
	movl	$8, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, 64(%rsp)
	movl	$0, 40(%rsp)
	leaq	40(%rsp), %r8
	movl	$4, %ecx
	movl	$2, %edi
	movq	%r15, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB1_4
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_2
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_110:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_110
	jmp	.LBB1_3
.LBB1_2:
	xorl	%r14d, %r14d
.LBB1_3:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_4:
	movl	$0, 44(%rsp)
	leaq	44(%rsp), %r8
	movl	$4, %ecx
	movl	$2, %edi
	movq	%r12, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB1_8
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_6
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_108:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_108
	jmp	.LBB1_7
.LBB1_6:
	xorl	%r14d, %r14d
.LBB1_7:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_8:
	movq	$0, 24(%rsp)
	leaq	24(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_12
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_10
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_106:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_106
	jmp	.LBB1_11
.LBB1_10:
	xorl	%r14d, %r14d
.LBB1_11:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_12:
	movq	24(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_begin_capture@PLT
	testl	%eax, %eax
	je	.LBB1_16
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_14
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_104:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_104
	jmp	.LBB1_15
.LBB1_14:
	xorl	%r14d, %r14d
.LBB1_15:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_16:
	movq	%r12, 72(%rsp)
	movl	%ebp, %r12d
	movl	$1, %ebp
	movabsq	$17179869192, %rbx
	movabsq	$4294967297, %r14
	.p2align	4, 0x90
.LBB1_17:
	movsd	80(%rsp), %xmm0
	movsd	%xmm0, 136(%rsp)
	leaq	136(%rsp), %rax
	movq	%rax, 288(%rsp)
	movabsq	$34359738376, %rax
	movq	%rax, 228(%rsp)
	movl	$8, 164(%rsp)
	movl	$8, 184(%rsp)
	movb	$0, 15(%rsp)
	movq	%r15, 144(%rsp)
	leaq	144(%rsp), %rax
	movq	%rax, 296(%rsp)
	movq	%rbx, 168(%rsp)
	movq	%rbx, 188(%rsp)
	movw	$1, 16(%rsp)
	movss	36(%rsp), %xmm0
	movss	%xmm0, 56(%rsp)
	leaq	56(%rsp), %rax
	movq	%rax, 304(%rsp)
	movabsq	$34359738372, %rax
	movq	%rax, 236(%rsp)
	movq	%r13, 152(%rsp)
	leaq	152(%rsp), %rax
	movq	%rax, 312(%rsp)
	movl	$8, 176(%rsp)
	movl	$8, 196(%rsp)
	movw	$0, 18(%rsp)
	movl	%r12d, 60(%rsp)
	leaq	60(%rsp), %rax
	movq	%rax, 320(%rsp)
	movl	$4, 244(%rsp)
	movl	$4, 180(%rsp)
	movl	$4, 200(%rsp)
	movq	%r14, 204(%rsp)
	movl	$1, 212(%rsp)
	movq	%r14, 216(%rsp)
	movl	$1, 224(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$2, %edi
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_2(%rip), %rdx
	leaq	212(%rsp), %rcx
	leaq	224(%rsp), %r8
	leaq	296(%rsp), %r9
	pushq	$5
	.cfi_adjust_cfa_offset 8
	leaq	31(%rsp), %rax
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	leaq	208(%rsp), %rax
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	leaq	196(%rsp), %rax
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	leaq	268(%rsp), %rax
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$48, %rsp
	.cfi_adjust_cfa_offset -48
	decl	%ebp
	je	.LBB1_17
	movl	$2, %edi
	callq	anydsl_end_capture@PLT
	testl	%eax, %eax
	je	.LBB1_22
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_20
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_102:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_102
	jmp	.LBB1_21
.LBB1_20:
	xorl	%r14d, %r14d
.LBB1_21:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_22:
	movq	24(%rsp), %r12
	leaq	_281520(%rip), %rdi
	callq	argument_of@PLT
	movl	%eax, 248(%rsp)
	movl	$3, 252(%rsp)
	movq	$4, 256(%rsp)
	xorps	%xmm0, %xmm0
	movups	%xmm0, 264(%rsp)
	movq	$0, 280(%rsp)
	leaq	248(%rsp), %rcx
	movq	%r12, %rdi
	xorl	%esi, %esi
	xorl	%edx, %edx
	movl	$1, %r8d
	callq	anydsl_set_sequence_accesses@PLT
	testl	%eax, %eax
	je	.LBB1_26
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_24
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_100:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_100
	jmp	.LBB1_25
.LBB1_24:
	xorl	%r14d, %r14d
.LBB1_25:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_26:
	leaq	248(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	xorl	%edx, %edx
	movl	$1, %r8d
	callq	anydsl_set_sequence_accesses@PLT
	testl	%eax, %eax
	je	.LBB1_30
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_28
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_98:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_98
	jmp	.LBB1_29
.LBB1_28:
	xorl	%r14d, %r14d
.LBB1_29:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_30:
	movl	$-1, 20(%rsp)
	leaq	_281652(%rip), %rax
	movq	%rax, 88(%rsp)
	movq	$1, 96(%rsp)
	leaq	104(%rsp), %r13
	movq	$1, 104(%rsp)
	leaq	20(%rsp), %rdx
	leaq	88(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	callq	anydsl_explain_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_34
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_32
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_96:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_96
	jmp	.LBB1_33
.LBB1_32:
	xorl	%r14d, %r14d
.LBB1_33:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_34:
	leaq	96(%rsp), %rdx
	movq	%r12, %rdi
	movl	$1, %esi
	movq	%r13, %rcx
	callq	anydsl_get_fusion_times@PLT
	testl	%eax, %eax
	movq	72(%rsp), %r13
	je	.LBB1_38
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_36
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_94:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_94
	jmp	.LBB1_37
.LBB1_36:
	xorl	%r14d, %r14d
.LBB1_37:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_38:
	xorl	%esi, %esi
	cmpl	$0, 20(%rsp)
	sete	%sil
	leaq	_281786(%rip), %rdi
	callq	expect@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_42
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_40
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_92:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_92
	jmp	.LBB1_41
.LBB1_40:
	xorl	%r14d, %r14d
.LBB1_41:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_42:
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_46
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_44
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_90:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_90
	jmp	.LBB1_45
.LBB1_44:
	xorl	%r14d, %r14d
.LBB1_45:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_46:
	leaq	_281890(%rip), %rdi
	callq	argument_of@PLT
	movl	$10, 48(%rsp)
	leaq	48(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	movl	%eax, %edx
	movl	$4, %r8d
	movl	$64, %r9d
	callq	anydsl_set_typed_sequence_argument@PLT
	testl	%eax, %eax
	je	.LBB1_50
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_48
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_88:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_88
	jmp	.LBB1_49
.LBB1_48:
	xorl	%r14d, %r14d
.LBB1_49:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_50:
	leaq	_281955(%rip), %rdi
	callq	argument_of@PLT
	movq	$200, 112(%rsp)
	leaq	112(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	movl	%eax, %edx
	movl	$8, %r8d
	movl	$80, %r9d
	callq	anydsl_set_typed_sequence_argument@PLT
	testl	%eax, %eax
	je	.LBB1_54
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_52
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_86:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_86
	jmp	.LBB1_53
.LBB1_52:
	xorl	%r14d, %r14d
.LBB1_53:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_54:
	leaq	_282021(%rip), %rdi
	callq	argument_of@PLT
	movl	$1161527296, 52(%rsp)
	leaq	52(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	movl	%eax, %edx
	movl	$4, %r8d
	movl	$192, %r9d
	callq	anydsl_set_typed_sequence_argument@PLT
	testl	%eax, %eax
	je	.LBB1_58
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_56
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_84:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_84
	jmp	.LBB1_57
.LBB1_56:
	xorl	%r14d, %r14d
.LBB1_57:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_58:
	leaq	_282088(%rip), %rdi
	callq	argument_of@PLT
	movabsq	$4675730371722084352, %rcx
	movq	%rcx, 120(%rsp)
	leaq	120(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	movl	%eax, %edx
	movl	$8, %r8d
	movl	$208, %r9d
	callq	anydsl_set_typed_sequence_argument@PLT
	testl	%eax, %eax
	je	.LBB1_62
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_60
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_82:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_82
	jmp	.LBB1_61
.LBB1_60:
	xorl	%r14d, %r14d
.LBB1_61:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_62:
	leaq	_282150(%rip), %rdi
	callq	argument_of@PLT
	movq	%r13, 128(%rsp)
	leaq	128(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	movl	%eax, %edx
	movl	$8, %r8d
	movl	$1, %r9d
	callq	anydsl_set_typed_sequence_argument@PLT
	testl	%eax, %eax
	je	.LBB1_66
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_64
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_80:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_80
	jmp	.LBB1_65
.LBB1_64:
	xorl	%r14d, %r14d
.LBB1_65:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_66:
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_70
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_68
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_78:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_78
	jmp	.LBB1_69
.LBB1_68:
	xorl	%r14d, %r14d
.LBB1_69:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_70:
	movq	%r12, %rdi
	callq	anydsl_destroy_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_74
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_72
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_76:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_76
	jmp	.LBB1_73
.LBB1_72:
	xorl	%r14d, %r14d
.LBB1_73:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_74:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$2, %edi
	movq	%r15, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	72(%rsp), %rbx
	movq	%rbx, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy_async@PLT
	addq	$8, %rsp
	.cfi_adjust_cfa_offset -8
	movl	$4, %r9d
	movl	$2, %edi
	movq	%r13, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%rbx, %r8
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy_async@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movl	$2, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$50, (%rbx)
	sete	%sil
	leaq	_282332(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$43210, 4(%rbx)
	sete	%sil
	leaq	_282351(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	%rbx, %rsi
	callq	anydsl_release@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	callq	anydsl_release@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	callq	anydsl_release@PLT
	addq	$328, %rsp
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
.Lfunc_end1:
	.size	replayed, .Lfunc_end1-replayed
	.cfi_endproc

	.globl	on_opencl
	.p2align	4, 0x90
	.type	on_opencl,@function
on_opencl:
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
	subq	$312, %rsp
	.cfi_def_cfa_offset 368
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movl	$-1, 28(%rsp)
	leaq	28(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB2_6
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_3:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_3
	jmp	.LBB2_5
.LBB2_4:
	xorl	%r14d, %r14d
.LBB2_5:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_6:
	movl	28(%rsp), %ebp
	movl	$48, %esi
	movl	$2, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %rbx
	movl	$32, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r14
	movb	$-1, 5(%rsp)
	leaq	5(%rsp), %r8
	movl	$32, %ecx
	xorl	%edi, %edi
	movq	%rax, %rsi
	xorl	%edx, %edx
	movl	$1, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB2_12
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_10
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_9:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_9
	jmp	.LBB2_11
.LBB2_10:
	xorl	%r12d, %r12d
.LBB2_11:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_12:
	xorl	%edi, %edi
	callq	anydsl_synchronize@PLT
	movq	$0, 56(%rsp)
	leaq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_create_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_18
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_16
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_15:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_15
	jmp	.LBB2_17
.LBB2_16:
	xorl	%r12d, %r12d
.LBB2_17:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_18:
	movq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_capture@PLT
	testl	%eax, %eax
	je	.LBB2_24
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_22
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_21:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_21
	jmp	.LBB2_23
.LBB2_22:
	xorl	%r12d, %r12d
.LBB2_23:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_24:
	movl	$7, 72(%rsp)
	leaq	72(%rsp), %r8
	movl	$48, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB2_30
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_28
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_27:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_27
	jmp	.LBB2_29
.LBB2_28:
	xorl	%r12d, %r12d
.LBB2_29:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_30:
	movl	$1065353216, 76(%rsp)
	leaq	76(%rsp), %r8
	movl	$4, %edx
	movl	$4, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB2_36
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_34
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_33:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_33
	jmp	.LBB2_35
.LBB2_34:
	xorl	%r12d, %r12d
.LBB2_35:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_36:
	movabsq	$21474836484, %rax
	movq	%rax, 112(%rsp)
	leaq	112(%rsp), %r8
	movl	$16, %edx
	movl	$8, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$8, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB2_42
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_40
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_39:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_39
	jmp	.LBB2_41
.LBB2_40:
	xorl	%r12d, %r12d
.LBB2_41:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_42:
	movabsq	$4611686018427387904, %rax
	movq	%rax, 120(%rsp)
	leaq	120(%rsp), %r8
	movl	$24, %edx
	movl	$8, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$8, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB2_48
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_46
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_45:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_45
	jmp	.LBB2_47
.LBB2_46:
	xorl	%r12d, %r12d
.LBB2_47:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_48:
	movl	%ebp, 232(%rsp)
	movq	%rbx, 240(%rsp)
	movq	$4, 248(%rsp)
	movq	$12, 256(%rsp)
	movq	$24, 264(%rsp)
	movl	$0, 272(%rsp)
	movq	%r14, 280(%rsp)
	movq	$0, 288(%rsp)
	movq	$4, 296(%rsp)
	movq	$12, 304(%rsp)
	movq	$4, 208(%rsp)
	movq	$2, 216(%rsp)
	movq	$2, 224(%rsp)
	leaq	232(%rsp), %rdi
	leaq	272(%rsp), %rsi
	leaq	208(%rsp), %rdx
	callq	anydsl_enqueue_copy_3d@PLT
	testl	%eax, %eax
	je	.LBB2_54
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_52
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_51:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_51
	jmp	.LBB2_53
.LBB2_52:
	xorl	%r12d, %r12d
.LBB2_53:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_54:
	movl	%ebp, %edi
	callq	anydsl_end_capture@PLT
	testl	%eax, %eax
	je	.LBB2_60
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_58
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_57:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_57
	jmp	.LBB2_59
.LBB2_58:
	xorl	%r12d, %r12d
.LBB2_59:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_60:
	movq	56(%rsp), %r15
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$-1, (%r14)
	sete	%sil
	leaq	_283224(%rip), %rdi
	callq	expect@PLT
	leaq	_283229(%rip), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_range@PLT
	testl	%eax, %eax
	je	.LBB2_66
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_64
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_63:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_63
	jmp	.LBB2_65
.LBB2_64:
	xorl	%r13d, %r13d
.LBB2_65:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_66:
	movl	%ebp, %edi
	movq	%r15, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_72
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_70
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_69:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_69
	jmp	.LBB2_71
.LBB2_70:
	xorl	%r13d, %r13d
.LBB2_71:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_72:
	movl	%ebp, %edi
	callq	anydsl_end_range@PLT
	testl	%eax, %eax
	je	.LBB2_78
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_76
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_75:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_75
	jmp	.LBB2_77
.LBB2_76:
	xorl	%r13d, %r13d
.LBB2_77:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_78:
	movq	%r15, %rdi
	callq	anydsl_destroy_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_84
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_82
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_81:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_81
	jmp	.LBB2_83
.LBB2_82:
	xorl	%r12d, %r12d
.LBB2_83:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_84:
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	cmpl	$1065353216, (%r14)
	jne	.LBB2_89
	cmpl	$4, 4(%r14)
	jne	.LBB2_89
	cmpl	$-1, 8(%r14)
	jne	.LBB2_89
	cmpl	$1073741824, 12(%r14)
	jne	.LBB2_89
	cmpl	$7, 16(%r14)
	jne	.LBB2_89
	cmpl	$-1, 20(%r14)
	sete	%al
	jmp	.LBB2_90
.LBB2_89:
	xorl	%eax, %eax
.LBB2_90:
	movzbl	%al, %esi
	leaq	_283490(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB2_96
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_94
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_93:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_93
	jmp	.LBB2_95
.LBB2_94:
	xorl	%r12d, %r12d
.LBB2_95:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_96:
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_release@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	anydsl_release@PLT
	movl	$256, %esi
	movl	$2, %edi
	callq	anydsl_alloc_host@PLT
	movq	%rax, %rbx
	movl	$260, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r14
	movl	$256, %esi
	movl	$2, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, 16(%rsp)
	movl	$1, %eax
	.p2align	4, 0x90
.LBB2_97:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB2_97
	movl	$-1, 32(%rsp)
	leaq	32(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB2_104
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_102
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_101:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_101
	jmp	.LBB2_103
.LBB2_102:
	xorl	%r12d, %r12d
.LBB2_103:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_104:
	movl	32(%rsp), %eax
	movl	%eax, 24(%rsp)
	movl	$-1, 36(%rsp)
	leaq	36(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB2_110
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_108
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_107:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_107
	jmp	.LBB2_109
.LBB2_108:
	xorl	%r12d, %r12d
.LBB2_109:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_110:
	movl	36(%rsp), %eax
	movl	%eax, 12(%rsp)
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r15
	movl	$2, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	movl	$2, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r13
	xorl	%edi, %edi
	movq	%r15, 48(%rsp)
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	movl	24(%rsp), %ebp
	movl	%ebp, %edi
	callq	hold_stream@PLT
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	xorl	%edi, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	%ebp, %ecx
	movq	24(%rsp), %r15
	movq	%r15, %r8
	xorl	%r9d, %r9d
	pushq	$256
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy_async@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movl	%ebp, %edi
	andl	$-16, %edi
	orl	$2, %edi
	movq	%r15, 136(%rsp)
	movq	%r12, %r15
	leaq	136(%rsp), %rax
	movq	%rax, 128(%rsp)
	movl	$8, 80(%rsp)
	movl	$8, 84(%rsp)
	movl	$8, 88(%rsp)
	movb	$1, 6(%rsp)
	movabsq	$4294967360, %rax
	movq	%rax, 160(%rsp)
	movl	$1, 168(%rsp)
	movabsq	$4294967312, %rax
	movq	%rax, 172(%rsp)
	movl	$1, 180(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	14(%rsp), %rax
	leaq	96(%rsp), %r10
	leaq	92(%rsp), %r11
	leaq	88(%rsp), %r12
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_3(%rip), %rdx
	leaq	168(%rsp), %rcx
	leaq	180(%rsp), %r8
	leaq	136(%rsp), %r9
	movl	%edi, 76(%rsp)
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%r10
	.cfi_adjust_cfa_offset 8
	pushq	%r11
	.cfi_adjust_cfa_offset 8
	pushq	%r12
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$48, %rsp
	.cfi_adjust_cfa_offset -48
	movl	%ebp, %edi
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	movl	12(%rsp), %edi
	movq	%r15, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	movq	%r13, 40(%rsp)
	je	.LBB2_116
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_114
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_113:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_113
	jmp	.LBB2_115
.LBB2_114:
	xorl	%r13d, %r13d
.LBB2_115:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movq	40(%rsp), %r13
.LBB2_116:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	xorl	%r12d, %r12d
	movl	$4, %r9d
	movl	20(%rsp), %ebp
	movl	%ebp, %edi
	movq	24(%rsp), %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%r14, %r8
	pushq	$256
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy_async@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_record_event@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	callq	anydsl_check_event@PLT
	notb	%al
	movzbl	%al, %esi
	andl	$1, %esi
	leaq	_283815(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%r13, %rdi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB2_123
	cmpl	$10, %eax
	je	.LBB2_123
	movl	%eax, 8(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_121
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_120:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_120
	jmp	.LBB2_122
.LBB2_121:
	xorl	%r13d, %r13d
.LBB2_122:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movl	8(%rsp), %eax
	movq	40(%rsp), %r13
	xorl	%r12d, %r12d
.LBB2_123:
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_283874(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_283892(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_283909(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	callq	anydsl_sync_event@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	callq	anydsl_check_event@PLT
	testb	$1, %al
	je	.LBB2_135
	xorl	%r12d, %r12d
	movq	%r13, %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB2_134
	cmpl	$10, %eax
	je	.LBB2_135
	movl	%eax, 8(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_132
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_128:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_128
	jmp	.LBB2_133
.LBB2_132:
	xorl	%r13d, %r13d
.LBB2_133:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	cmpl	$0, 8(%rsp)
	movq	40(%rsp), %r13
	movl	$0, %r12d
	jne	.LBB2_135
.LBB2_134:
	movl	$1, %r12d
.LBB2_135:
	leaq	_283982(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%eax, %eax
	movl	$65, %ecx
	movl	$192, %edx
	.p2align	4, 0x90
.LBB2_136:
	movl	-4(%r14,%rcx,4), %esi
	xorl	%edi, %edi
	cmpq	%rsi, %rdx
	setne	%dil
	addl	%edi, %eax
	decq	%rcx
	addq	$-3, %rdx
	cmpq	$1, %rcx
	ja	.LBB2_136
	xorl	%esi, %esi
	testl	%eax, %eax
	sete	%sil
	leaq	_284036(%rip), %rdi
	callq	expect@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	movq	%r15, 104(%rsp)
	js	.LBB2_139
	movq	%rax, %r12
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r13, %rdx
	callq	anydsl_query_us_event@PLT
	movq	%rax, %rcx
	shrq	$3, %r12
	movabsq	$2361183241434822607, %rdx
	movq	%r12, %rax
	mulq	%rdx
	shrq	$4, %rdx
	xorl	%esi, %esi
	cmpq	%rdx, %rcx
	sete	%sil
	jmp	.LBB2_140
.LBB2_139:
	xorl	%esi, %esi
.LBB2_140:
	leaq	_284067(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%r13, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_284082(%rip), %rdi
	callq	expect@PLT
	movl	24(%rsp), %ebp
	movl	%ebp, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r13
	movl	%ebp, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_record_event@PLT
	movq	16(%rsp), %rax
	movq	%rax, 152(%rsp)
	leaq	152(%rsp), %rax
	movq	%rax, 144(%rsp)
	movl	$8, 92(%rsp)
	movl	$8, 96(%rsp)
	movl	$8, 100(%rsp)
	movb	$1, 7(%rsp)
	movabsq	$4294967360, %rax
	movq	%rax, 184(%rsp)
	movl	$1, 192(%rsp)
	movabsq	$4294967312, %rax
	movq	%rax, 196(%rsp)
	movl	$1, 204(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	15(%rsp), %rax
	leaq	108(%rsp), %r10
	leaq	104(%rsp), %r11
	leaq	100(%rsp), %r15
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_4(%rip), %rdx
	leaq	192(%rsp), %rcx
	leaq	204(%rsp), %r8
	leaq	152(%rsp), %r9
	movl	76(%rsp), %edi
	pushq	$1
	.cfi_adjust_cfa_offset 8
	pushq	%rax
	.cfi_adjust_cfa_offset 8
	pushq	%r10
	.cfi_adjust_cfa_offset 8
	pushq	%r11
	.cfi_adjust_cfa_offset 8
	pushq	%r15
	.cfi_adjust_cfa_offset 8
	callq	anydsl_launch_kernel@PLT
	addq	$48, %rsp
	.cfi_adjust_cfa_offset -48
	callq	spend_a_millisecond@PLT
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_record_event@PLT
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_sync_event@PLT
	movl	%ebp, %edi
	movq	%r13, %rsi
	movq	%r12, %rdx
	callq	anydsl_query_ns_event@PLT
	movq	%rax, %r15
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_destroy_event@PLT
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%esi, %esi
	testq	%r15, %r15
	setg	%sil
	leaq	_284118(%rip), %rdi
	callq	expect@PLT
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$8, %edx
	movl	%ebp, %edi
	movq	24(%rsp), %rsi
	xorl	%ecx, %ecx
	movq	%r14, %r8
	xorl	%r9d, %r9d
	pushq	$4
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy_async@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$27, (%r14)
	sete	%sil
	leaq	_284137(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB2_146
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_144
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_143:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_143
	jmp	.LBB2_145
.LBB2_144:
	xorl	%r12d, %r12d
.LBB2_145:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_146:
	movl	12(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	movq	40(%rsp), %r13
	je	.LBB2_152
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_150
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_149:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_149
	jmp	.LBB2_151
.LBB2_150:
	xorl	%r12d, %r12d
.LBB2_151:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_152:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_284243(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	movl	$2, %edi
	movq	104(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	callq	anydsl_destroy_event@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	anydsl_release_host@PLT
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_release@PLT
	movl	$2, %edi
	movq	16(%rsp), %rsi
	callq	anydsl_release@PLT
	addq	$312, %rsp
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
.Lfunc_end2:
	.size	on_opencl, .Lfunc_end2-on_opencl
	.cfi_endproc

	.globl	on_host
	.p2align	4, 0x90
	.type	on_host,@function
on_host:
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
	subq	$200, %rsp
	.cfi_def_cfa_offset 256
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	movl	$-1, 20(%rsp)
	leaq	20(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB3_6
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB3_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_3:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB3_3
	jmp	.LBB3_5
.LBB3_4:
	xorl	%r14d, %r14d
.LBB3_5:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_6:
	movl	20(%rsp), %ebp
	movl	$48, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %rbx
	movl	$32, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r14
	movb	$-1, 11(%rsp)
	leaq	11(%rsp), %r8
	movl	$32, %ecx
	xorl	%edi, %edi
	movq	%rax, %rsi
	xorl	%edx, %edx
	movl	$1, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB3_12
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_10
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_9:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_9
	jmp	.LBB3_11
.LBB3_10:
	xorl	%r12d, %r12d
.LBB3_11:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_12:
	xorl	%edi, %edi
	callq	anydsl_synchronize@PLT
	movq	$0, 56(%rsp)
	leaq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_create_sequence@PLT
	testl	%eax, %eax
	je	.LBB3_18
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_16
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_15:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_15
	jmp	.LBB3_17
.LBB3_16:
	xorl	%r12d, %r12d
.LBB3_17:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_18:
	movq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_capture@PLT
	testl	%eax, %eax
	je	.LBB3_24
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_22
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_21:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_21
	jmp	.LBB3_23
.LBB3_22:
	xorl	%r12d, %r12d
.LBB3_23:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_24:
	movl	$7, 64(%rsp)
	leaq	64(%rsp), %r8
	movl	$48, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB3_30
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_28
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_27:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_27
	jmp	.LBB3_29
.LBB3_28:
	xorl	%r12d, %r12d
.LBB3_29:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_30:
	movl	$1065353216, 68(%rsp)
	leaq	68(%rsp), %r8
	movl	$4, %edx
	movl	$4, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB3_36
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_34
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_33:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_33
	jmp	.LBB3_35
.LBB3_34:
	xorl	%r12d, %r12d
.LBB3_35:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_36:
	movabsq	$21474836484, %rax
	movq	%rax, 80(%rsp)
	leaq	80(%rsp), %r8
	movl	$16, %edx
	movl	$8, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$8, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB3_42
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_40
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_39:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_39
	jmp	.LBB3_41
.LBB3_40:
	xorl	%r12d, %r12d
.LBB3_41:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_42:
	movabsq	$4611686018427387904, %rax
	movq	%rax, 88(%rsp)
	leaq	88(%rsp), %r8
	movl	$24, %edx
	movl	$8, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$8, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB3_48
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_46
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_45:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_45
	jmp	.LBB3_47
.LBB3_46:
	xorl	%r12d, %r12d
.LBB3_47:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_48:
	movl	%ebp, 120(%rsp)
	movq	%rbx, 128(%rsp)
	movq	$4, 136(%rsp)
	movq	$12, 144(%rsp)
	movq	$24, 152(%rsp)
	movl	$0, 160(%rsp)
	movq	%r14, 168(%rsp)
	movq	$0, 176(%rsp)
	movq	$4, 184(%rsp)
	movq	$12, 192(%rsp)
	movq	$4, 96(%rsp)
	movq	$2, 104(%rsp)
	movq	$2, 112(%rsp)
	leaq	120(%rsp), %rdi
	leaq	160(%rsp), %rsi
	leaq	96(%rsp), %rdx
	callq	anydsl_enqueue_copy_3d@PLT
	testl	%eax, %eax
	je	.LBB3_54
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_52
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_51:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_51
	jmp	.LBB3_53
.LBB3_52:
	xorl	%r12d, %r12d
.LBB3_53:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_54:
	movl	%ebp, %edi
	callq	anydsl_end_capture@PLT
	testl	%eax, %eax
	je	.LBB3_60
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_58
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_57:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_57
	jmp	.LBB3_59
.LBB3_58:
	xorl	%r12d, %r12d
.LBB3_59:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_60:
	movq	56(%rsp), %r15
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$-1, (%r14)
	sete	%sil
	leaq	_283224(%rip), %rdi
	callq	expect@PLT
	leaq	_283229(%rip), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_range@PLT
	testl	%eax, %eax
	je	.LBB3_66
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_64
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_63:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB3_63
	jmp	.LBB3_65
.LBB3_64:
	xorl	%r13d, %r13d
.LBB3_65:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_66:
	movl	%ebp, %edi
	movq	%r15, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB3_72
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_70
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_69:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB3_69
	jmp	.LBB3_71
.LBB3_70:
	xorl	%r13d, %r13d
.LBB3_71:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_72:
	movl	%ebp, %edi
	callq	anydsl_end_range@PLT
	testl	%eax, %eax
	je	.LBB3_78
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_76
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_75:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB3_75
	jmp	.LBB3_77
.LBB3_76:
	xorl	%r13d, %r13d
.LBB3_77:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_78:
	movq	%r15, %rdi
	callq	anydsl_destroy_sequence@PLT
	testl	%eax, %eax
	je	.LBB3_84
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_82
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_81:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_81
	jmp	.LBB3_83
.LBB3_82:
	xorl	%r12d, %r12d
.LBB3_83:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_84:
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	cmpl	$1065353216, (%r14)
	jne	.LBB3_89
	cmpl	$4, 4(%r14)
	jne	.LBB3_89
	cmpl	$-1, 8(%r14)
	jne	.LBB3_89
	cmpl	$1073741824, 12(%r14)
	jne	.LBB3_89
	cmpl	$7, 16(%r14)
	jne	.LBB3_89
	cmpl	$-1, 20(%r14)
	sete	%al
	jmp	.LBB3_90
.LBB3_89:
	xorl	%eax, %eax
.LBB3_90:
	movzbl	%al, %esi
	leaq	_283490(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB3_96
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_94
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_93:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_93
	jmp	.LBB3_95
.LBB3_94:
	xorl	%r12d, %r12d
.LBB3_95:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_96:
	xorl	%ebp, %ebp
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_release@PLT
	xorl	%edi, %edi
	movq	%rbx, %rsi
	callq	anydsl_release@PLT
	xorl	%edi, %edi
	callq	anydsl_device_count@PLT
	xorl	%esi, %esi
	cmpl	$1, %eax
	sete	%sil
	leaq	_283555(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	callq	anydsl_device_nodes@PLT
	testl	%eax, %eax
	jle	.LBB3_98
	xorl	%edi, %edi
	callq	anydsl_device_threads@PLT
	movl	%eax, %ebx
	xorl	%edi, %edi
	callq	anydsl_device_nodes@PLT
	cmpl	%eax, %ebx
	sete	%bpl
.LBB3_98:
	movzbl	%bpl, %esi
	leaq	_283585(%rip), %rdi
	callq	expect@PLT
	movl	$256, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc_host@PLT
	movq	%rax, %rbx
	movl	$260, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r14
	movl	$256, %esi
	xorl	%edi, %edi
	callq	anydsl_alloc@PLT
	movq	%rax, %r13
	movl	$1, %eax
	.p2align	4, 0x90
.LBB3_99:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB3_99
	movl	$-1, 24(%rsp)
	leaq	24(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB3_106
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_104
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_103:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_103
	jmp	.LBB3_105
.LBB3_104:
	xorl	%r12d, %r12d
.LBB3_105:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_106:
	movl	24(%rsp), %eax
	movl	%eax, 16(%rsp)
	movl	$-1, 28(%rsp)
	leaq	28(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB3_112
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB3_110
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_109:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB3_109
	jmp	.LBB3_111
.LBB3_110:
	xorl	%r12d, %r12d
.LBB3_111:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_112:
	movl	28(%rsp), %ebp
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r15
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, 32(%rsp)
	xorl	%edi, %edi
	movq	%r15, 48(%rsp)
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	movl	16(%rsp), %r15d
	movl	%r15d, %edi
	callq	hold_stream@PLT
	movq	$256, (%rsp)
	xorl	%edi, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	%r15d, %ecx
	movq	%r13, %r8
	xorl	%r9d, %r9d
	callq	anydsl_copy_async@PLT
	movl	%r15d, %edi
	movq	%r12, %rsi
	callq	anydsl_record_event@PLT
	movl	%ebp, 12(%rsp)
	movl	%ebp, %edi
	movq	%r12, 40(%rsp)
	movq	%r12, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB3_118
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_116
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_115:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB3_115
	jmp	.LBB3_117
.LBB3_116:
	xorl	%r15d, %r15d
.LBB3_117:
	callq	anydsl_print_flush@PLT
	movslq	%r15d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_118:
	movq	$256, (%rsp)
	xorl	%r12d, %r12d
	movl	$4, %r9d
	movl	12(%rsp), %ebp
	movl	%ebp, %edi
	movq	%r13, 72(%rsp)
	movq	%r13, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%r14, %r8
	callq	anydsl_copy_async@PLT
	movl	%ebp, %edi
	movq	32(%rsp), %rbp
	movq	%rbp, %rsi
	callq	anydsl_record_event@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_check_event@PLT
	notb	%al
	movzbl	%al, %esi
	andl	$1, %esi
	leaq	_283815(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%rbp, %rdi
	callq	anydsl_wait_event@PLT
	movl	%eax, %r13d
	testl	%eax, %eax
	je	.LBB3_125
	cmpl	$10, %r13d
	je	.LBB3_125
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_123
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_122:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB3_122
	jmp	.LBB3_124
.LBB3_123:
	xorl	%r15d, %r15d
.LBB3_124:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movq	32(%rsp), %rbp
	xorl	%r12d, %r12d
.LBB3_125:
	xorl	%esi, %esi
	testl	%r13d, %r13d
	setne	%sil
	leaq	_283874(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_283892(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_283909(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	xorl	%edi, %edi
	movq	%rbp, %rsi
	callq	anydsl_sync_event@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %r13
	movq	%r13, %rsi
	callq	anydsl_check_event@PLT
	testb	$1, %al
	je	.LBB3_137
	xorl	%r12d, %r12d
	movq	%rbp, %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB3_136
	cmpl	$10, %eax
	je	.LBB3_137
	movl	%eax, %r13d
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_134
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_130:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB3_130
	jmp	.LBB3_135
.LBB3_134:
	xorl	%r15d, %r15d
.LBB3_135:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	testl	%r13d, %r13d
	movq	40(%rsp), %r13
	movq	32(%rsp), %rbp
	movl	$0, %r12d
	jne	.LBB3_137
.LBB3_136:
	movl	$1, %r12d
.LBB3_137:
	leaq	_283982(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%eax, %eax
	movl	$64, %ecx
	.p2align	4, 0x90
.LBB3_138:
	movl	(%r14,%rcx,4), %edx
	xorl	%esi, %esi
	cmpq	%rdx, %rcx
	setne	%sil
	addl	%esi, %eax
	leaq	-1(%rcx), %rdx
	cmpq	$1, %rcx
	movq	%rdx, %rcx
	ja	.LBB3_138
	xorl	%esi, %esi
	testl	%eax, %eax
	sete	%sil
	leaq	_284036(%rip), %rdi
	callq	expect@PLT
	xorl	%r12d, %r12d
	xorl	%edi, %edi
	movq	%r13, %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	js	.LBB3_141
	movq	%rax, %r15
	xorl	%edi, %edi
	movq	%r13, %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_us_event@PLT
	movq	%rax, %rcx
	shrq	$3, %r15
	movabsq	$2361183241434822607, %rdx
	movq	%r15, %rax
	mulq	%rdx
	shrq	$4, %rdx
	xorl	%r12d, %r12d
	cmpq	%rdx, %rcx
	sete	%r12b
.LBB3_141:
	leaq	_284067(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_284082(%rip), %rdi
	callq	expect@PLT
	movl	16(%rsp), %ebp
	movl	%ebp, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	movl	%ebp, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r13
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_record_event@PLT
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_sync_event@PLT
	movl	%ebp, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	movq	%rax, %r15
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_destroy_event@PLT
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%esi, %esi
	testq	%r15, %r15
	setg	%sil
	leaq	_284118(%rip), %rdi
	callq	expect@PLT
	movq	$4, (%rsp)
	movl	$8, %edx
	movl	%ebp, %edi
	movq	72(%rsp), %r13
	movq	%r13, %rsi
	xorl	%ecx, %ecx
	movq	%r14, %r8
	xorl	%r9d, %r9d
	callq	anydsl_copy_async@PLT
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$3, (%r14)
	sete	%sil
	leaq	_284137(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB3_147
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_145
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_144:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB3_144
	jmp	.LBB3_146
.LBB3_145:
	xorl	%r15d, %r15d
.LBB3_146:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_147:
	movl	12(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB3_153
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB3_151
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_150:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB3_150
	jmp	.LBB3_152
.LBB3_151:
	xorl	%r15d, %r15d
.LBB3_152:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_281221(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_153:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_284243(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	32(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	%rbx, %rsi
	callq	anydsl_release_host@PLT
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_release@PLT
	xorl	%edi, %edi
	movq	%r13, %rsi
	callq	anydsl_release@PLT
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %rbx
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r14
	xorl	%edi, %edi
	movq	%rbx, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_record_event@PLT
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_sync_event@PLT
	xorl	%edi, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	anydsl_query_ns_event@PLT
	movq	%rax, %r15
	xorl	%edi, %edi
	movq	%rbx, %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	%r14, %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%esi, %esi
	cmpq	$1000000, %r15
	setge	%sil
	leaq	_284292(%rip), %rdi
	callq	expect@PLT
	addq	$200, %rsp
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
.Lfunc_end3:
	.size	on_host, .Lfunc_end3-on_host
	.cfi_endproc

	.type	_284808,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_284808:
	.asciz	"before the mistake\n"
	.size	_284808, 20

	.type	_281221,@object
_281221:
	.asciz	"\n"
	.size	_281221, 2

	.type	_284864,@object
	.p2align	4, 0x0
_284864:
	.asciz	"after the mistake\n"
	.size	_284864, 19

	.type	_281520,@object
_281520:
	.asciz	"*"
	.size	_281520, 2

	.type	_281652,@object
_281652:
	.zero	1
	.size	_281652, 1

	.type	_281786,@object
	.p2align	4, 0x0
_281786:
	.asciz	"the two launches fuse"
	.size	_281786, 22

	.type	_281890,@object
_281890:
	.asciz	"int"
	.size	_281890, 4

	.type	_281955,@object
_281955:
	.asciz	"long"
	.size	_281955, 5

	.type	_282021,@object
_282021:
	.asciz	"float"
	.size	_282021, 6

	.type	_282088,@object
_282088:
	.asciz	"double"
	.size	_282088, 7

	.type	_282150,@object
_282150:
	.asciz	"*"
	.size	_282150, 2

	.type	_282332,@object
_282332:
	.asciz	"each replay ran"
	.size	_282332, 16

	.type	_282351,@object
	.p2align	4, 0x0
_282351:
	.asciz	"the last had other arguments"
	.size	_282351, 29

	.type	.L__unnamed_2,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_2:
	.asciz	"_281409"
	.size	.L__unnamed_2, 8

	.type	_283224,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_283224:
	.asciz	"a capture runs nothing"
	.size	_283224, 23

	.type	_283229,@object
_283229:
	.asciz	"replay"
	.size	_283229, 7

	.type	_283490,@object
	.p2align	4, 0x0
_283490:
	.asciz	"the rows have arrived"
	.size	_283490, 22

	.type	.L__unnamed_3,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_3:
	.asciz	"_285869"
	.size	.L__unnamed_3, 8

	.type	_283815,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_283815:
	.asciz	"a held event is not done"
	.size	_283815, 25

	.type	_283874,@object
	.p2align	4, 0x0
_283874:
	.asciz	"a stream that waits times out"
	.size	_283874, 30

	.type	_283892,@object
	.p2align	4, 0x0
_283892:
	.asciz	"there is no time yet"
	.size	_283892, 21

	.type	_283909,@object
	.p2align	4, 0x0
_283909:
	.asciz	"nothing has arrived"
	.size	_283909, 20

	.type	_283982,@object
	.p2align	4, 0x0
_283982:
	.asciz	"the event is done"
	.size	_283982, 18

	.type	_284036,@object
	.p2align	4, 0x0
_284036:
	.asciz	"the numbers have arrived"
	.size	_284036, 25

	.type	_284067,@object
	.p2align	4, 0x0
_284067:
	.asciz	"both units agree"
	.size	_284067, 17

	.type	_284082,@object
	.p2align	4, 0x0
_284082:
	.asciz	"devices share a timeline"
	.size	_284082, 25

	.type	.L__unnamed_4,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_4:
	.asciz	"_286196"
	.size	.L__unnamed_4, 8

	.type	.L__unnamed_1,@object
.L__unnamed_1:
	.asciz	"program.cl"
	.size	.L__unnamed_1, 11

	.type	_284118,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_284118:
	.asciz	"a block takes time"
	.size	_284118, 19

	.type	_284137,@object
	.p2align	4, 0x0
_284137:
	.asciz	"the timed block ran once"
	.size	_284137, 25

	.type	_284243,@object
	.p2align	4, 0x0
_284243:
	.asciz	"a destroyed stream is gone"
	.size	_284243, 27

	.type	_283555,@object
	.p2align	4, 0x0
_283555:
	.asciz	"there is one host"
	.size	_283555, 18

	.type	_283585,@object
	.p2align	4, 0x0
_283585:
	.asciz	"each of its nodes is a thread"
	.size	_283585, 30

	.type	_284292,@object
	.p2align	4, 0x0
_284292:
	.asciz	"the host's clock times its code"
	.size	_284292, 32

	.section	".note.GNU-stack","",@progbits
