	.text
	.file	"program"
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
	je	.LBB0_6
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB0_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_3:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB0_3
	jmp	.LBB0_5
.LBB0_4:
	xorl	%r14d, %r14d
.LBB0_5:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_6:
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
	je	.LBB0_12
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_10
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_9:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_9
	jmp	.LBB0_11
.LBB0_10:
	xorl	%r12d, %r12d
.LBB0_11:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_12:
	xorl	%edi, %edi
	callq	anydsl_synchronize@PLT
	movq	$0, 56(%rsp)
	leaq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_create_sequence@PLT
	testl	%eax, %eax
	je	.LBB0_18
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_16
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_15:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_15
	jmp	.LBB0_17
.LBB0_16:
	xorl	%r12d, %r12d
.LBB0_17:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_18:
	movq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_capture@PLT
	testl	%eax, %eax
	je	.LBB0_24
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_22
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_21:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_21
	jmp	.LBB0_23
.LBB0_22:
	xorl	%r12d, %r12d
.LBB0_23:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_24:
	movl	$7, 64(%rsp)
	leaq	64(%rsp), %r8
	movl	$48, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB0_30
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_28
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_27:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_27
	jmp	.LBB0_29
.LBB0_28:
	xorl	%r12d, %r12d
.LBB0_29:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_30:
	movl	$1065353216, 68(%rsp)
	leaq	68(%rsp), %r8
	movl	$4, %edx
	movl	$4, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB0_36
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_34
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_33:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_33
	jmp	.LBB0_35
.LBB0_34:
	xorl	%r12d, %r12d
.LBB0_35:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_36:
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
	je	.LBB0_42
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_40
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_39:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_39
	jmp	.LBB0_41
.LBB0_40:
	xorl	%r12d, %r12d
.LBB0_41:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_42:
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
	je	.LBB0_48
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_46
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_45:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_45
	jmp	.LBB0_47
.LBB0_46:
	xorl	%r12d, %r12d
.LBB0_47:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_48:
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
	je	.LBB0_54
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_52
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_51:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_51
	jmp	.LBB0_53
.LBB0_52:
	xorl	%r12d, %r12d
.LBB0_53:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_54:
	movl	%ebp, %edi
	callq	anydsl_end_capture@PLT
	testl	%eax, %eax
	je	.LBB0_60
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_58
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_57:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_57
	jmp	.LBB0_59
.LBB0_58:
	xorl	%r12d, %r12d
.LBB0_59:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_60:
	movq	56(%rsp), %r15
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$-1, (%r14)
	sete	%sil
	leaq	_279618(%rip), %rdi
	callq	expect@PLT
	leaq	_279623(%rip), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_range@PLT
	testl	%eax, %eax
	je	.LBB0_66
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_64
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_63:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB0_63
	jmp	.LBB0_65
.LBB0_64:
	xorl	%r13d, %r13d
.LBB0_65:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_66:
	movl	%ebp, %edi
	movq	%r15, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB0_72
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_70
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_69:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB0_69
	jmp	.LBB0_71
.LBB0_70:
	xorl	%r13d, %r13d
.LBB0_71:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_72:
	movl	%ebp, %edi
	callq	anydsl_end_range@PLT
	testl	%eax, %eax
	je	.LBB0_78
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_76
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_75:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB0_75
	jmp	.LBB0_77
.LBB0_76:
	xorl	%r13d, %r13d
.LBB0_77:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_78:
	movq	%r15, %rdi
	callq	anydsl_destroy_sequence@PLT
	testl	%eax, %eax
	je	.LBB0_84
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_82
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_81:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_81
	jmp	.LBB0_83
.LBB0_82:
	xorl	%r12d, %r12d
.LBB0_83:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_84:
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	cmpl	$1065353216, (%r14)
	jne	.LBB0_89
	cmpl	$4, 4(%r14)
	jne	.LBB0_89
	cmpl	$-1, 8(%r14)
	jne	.LBB0_89
	cmpl	$1073741824, 12(%r14)
	jne	.LBB0_89
	cmpl	$7, 16(%r14)
	jne	.LBB0_89
	cmpl	$-1, 20(%r14)
	sete	%al
	jmp	.LBB0_90
.LBB0_89:
	xorl	%eax, %eax
.LBB0_90:
	movzbl	%al, %esi
	leaq	_279864(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB0_96
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_94
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_93:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_93
	jmp	.LBB0_95
.LBB0_94:
	xorl	%r12d, %r12d
.LBB0_95:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_96:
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
	leaq	_281892(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	callq	anydsl_device_nodes@PLT
	testl	%eax, %eax
	jle	.LBB0_98
	xorl	%edi, %edi
	callq	anydsl_device_threads@PLT
	movl	%eax, %ebx
	xorl	%edi, %edi
	callq	anydsl_device_nodes@PLT
	cmpl	%eax, %ebx
	sete	%bpl
.LBB0_98:
	movzbl	%bpl, %esi
	leaq	_281920(%rip), %rdi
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
.LBB0_99:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB0_99
	movl	$-1, 24(%rsp)
	leaq	24(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB0_106
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_104
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_103:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_103
	jmp	.LBB0_105
.LBB0_104:
	xorl	%r12d, %r12d
.LBB0_105:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_106:
	movl	24(%rsp), %eax
	movl	%eax, 16(%rsp)
	movl	$-1, 28(%rsp)
	leaq	28(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB0_112
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_110
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_109:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_109
	jmp	.LBB0_111
.LBB0_110:
	xorl	%r12d, %r12d
.LBB0_111:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_112:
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
	je	.LBB0_118
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_116
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_115:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_115
	jmp	.LBB0_117
.LBB0_116:
	xorl	%r15d, %r15d
.LBB0_117:
	callq	anydsl_print_flush@PLT
	movslq	%r15d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_118:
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
	leaq	_280168(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%rbp, %rdi
	callq	anydsl_wait_event@PLT
	movl	%eax, %r13d
	testl	%eax, %eax
	je	.LBB0_125
	cmpl	$10, %r13d
	je	.LBB0_125
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_123
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_122:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_122
	jmp	.LBB0_124
.LBB0_123:
	xorl	%r15d, %r15d
.LBB0_124:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movq	32(%rsp), %rbp
	xorl	%r12d, %r12d
.LBB0_125:
	xorl	%esi, %esi
	testl	%r13d, %r13d
	setne	%sil
	leaq	_280229(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_280247(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_280262(%rip), %rdi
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
	je	.LBB0_137
	xorl	%r12d, %r12d
	movq	%rbp, %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB0_136
	cmpl	$10, %eax
	je	.LBB0_137
	movl	%eax, %r13d
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_134
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_130:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_130
	jmp	.LBB0_135
.LBB0_134:
	xorl	%r15d, %r15d
.LBB0_135:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	testl	%r13d, %r13d
	movq	40(%rsp), %r13
	movq	32(%rsp), %rbp
	movl	$0, %r12d
	jne	.LBB0_137
.LBB0_136:
	movl	$1, %r12d
.LBB0_137:
	leaq	_280337(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%eax, %eax
	movl	$64, %ecx
	.p2align	4, 0x90
.LBB0_138:
	movl	(%r14,%rcx,4), %edx
	xorl	%esi, %esi
	cmpq	%rdx, %rcx
	setne	%sil
	addl	%esi, %eax
	leaq	-1(%rcx), %rdx
	cmpq	$1, %rcx
	movq	%rdx, %rcx
	ja	.LBB0_138
	xorl	%esi, %esi
	testl	%eax, %eax
	sete	%sil
	leaq	_280392(%rip), %rdi
	callq	expect@PLT
	xorl	%r12d, %r12d
	xorl	%edi, %edi
	movq	%r13, %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	js	.LBB0_141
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
.LBB0_141:
	leaq	_280423(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_280438(%rip), %rdi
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
	leaq	_280490(%rip), %rdi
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
	leaq	_280510(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB0_147
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_145
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_144:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_144
	jmp	.LBB0_146
.LBB0_145:
	xorl	%r15d, %r15d
.LBB0_146:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_147:
	movl	12(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB0_153
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_151
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_150:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_150
	jmp	.LBB0_152
.LBB0_151:
	xorl	%r15d, %r15d
.LBB0_152:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_153:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_280616(%rip), %rdi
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
	leaq	_282575(%rip), %rdi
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
.Lfunc_end0:
	.size	on_host, .Lfunc_end0-on_host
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
	je	.LBB1_6
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB1_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_3:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB1_3
	jmp	.LBB1_5
.LBB1_4:
	xorl	%r14d, %r14d
.LBB1_5:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_6:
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
	je	.LBB1_12
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_10
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_9:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_9
	jmp	.LBB1_11
.LBB1_10:
	xorl	%r12d, %r12d
.LBB1_11:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_12:
	xorl	%edi, %edi
	callq	anydsl_synchronize@PLT
	movq	$0, 56(%rsp)
	leaq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_create_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_18
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_16
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_15:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_15
	jmp	.LBB1_17
.LBB1_16:
	xorl	%r12d, %r12d
.LBB1_17:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_18:
	movq	56(%rsp), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_capture@PLT
	testl	%eax, %eax
	je	.LBB1_24
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_22
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_21:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_21
	jmp	.LBB1_23
.LBB1_22:
	xorl	%r12d, %r12d
.LBB1_23:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_24:
	movl	$7, 72(%rsp)
	leaq	72(%rsp), %r8
	movl	$48, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB1_30
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_28
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_27:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_27
	jmp	.LBB1_29
.LBB1_28:
	xorl	%r12d, %r12d
.LBB1_29:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_30:
	movl	$1065353216, 76(%rsp)
	leaq	76(%rsp), %r8
	movl	$4, %edx
	movl	$4, %ecx
	movl	%ebp, %edi
	movq	%rbx, %rsi
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB1_36
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_34
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_33:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_33
	jmp	.LBB1_35
.LBB1_34:
	xorl	%r12d, %r12d
.LBB1_35:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_36:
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
	je	.LBB1_42
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_40
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_39:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_39
	jmp	.LBB1_41
.LBB1_40:
	xorl	%r12d, %r12d
.LBB1_41:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_42:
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
	je	.LBB1_48
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_46
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_45:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_45
	jmp	.LBB1_47
.LBB1_46:
	xorl	%r12d, %r12d
.LBB1_47:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_48:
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
	je	.LBB1_54
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_52
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_51:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_51
	jmp	.LBB1_53
.LBB1_52:
	xorl	%r12d, %r12d
.LBB1_53:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_54:
	movl	%ebp, %edi
	callq	anydsl_end_capture@PLT
	testl	%eax, %eax
	je	.LBB1_60
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_58
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_57:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_57
	jmp	.LBB1_59
.LBB1_58:
	xorl	%r12d, %r12d
.LBB1_59:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_60:
	movq	56(%rsp), %r15
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	xorl	%esi, %esi
	cmpl	$-1, (%r14)
	sete	%sil
	leaq	_279618(%rip), %rdi
	callq	expect@PLT
	leaq	_279623(%rip), %rsi
	movl	%ebp, %edi
	callq	anydsl_begin_range@PLT
	testl	%eax, %eax
	je	.LBB1_66
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_64
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_63:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_63
	jmp	.LBB1_65
.LBB1_64:
	xorl	%r13d, %r13d
.LBB1_65:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_66:
	movl	%ebp, %edi
	movq	%r15, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_72
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_70
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_69:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_69
	jmp	.LBB1_71
.LBB1_70:
	xorl	%r13d, %r13d
.LBB1_71:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_72:
	movl	%ebp, %edi
	callq	anydsl_end_range@PLT
	testl	%eax, %eax
	je	.LBB1_78
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_76
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_75:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_75
	jmp	.LBB1_77
.LBB1_76:
	xorl	%r13d, %r13d
.LBB1_77:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_78:
	movq	%r15, %rdi
	callq	anydsl_destroy_sequence@PLT
	testl	%eax, %eax
	je	.LBB1_84
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_82
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_81:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_81
	jmp	.LBB1_83
.LBB1_82:
	xorl	%r12d, %r12d
.LBB1_83:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_84:
	movl	%ebp, %edi
	callq	anydsl_synchronize@PLT
	cmpl	$1065353216, (%r14)
	jne	.LBB1_89
	cmpl	$4, 4(%r14)
	jne	.LBB1_89
	cmpl	$-1, 8(%r14)
	jne	.LBB1_89
	cmpl	$1073741824, 12(%r14)
	jne	.LBB1_89
	cmpl	$7, 16(%r14)
	jne	.LBB1_89
	cmpl	$-1, 20(%r14)
	sete	%al
	jmp	.LBB1_90
.LBB1_89:
	xorl	%eax, %eax
.LBB1_90:
	movzbl	%al, %esi
	leaq	_279864(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB1_96
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_94
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_93:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_93
	jmp	.LBB1_95
.LBB1_94:
	xorl	%r12d, %r12d
.LBB1_95:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_96:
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
.LBB1_97:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB1_97
	movl	$-1, 32(%rsp)
	leaq	32(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB1_104
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_102
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_101:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_101
	jmp	.LBB1_103
.LBB1_102:
	xorl	%r12d, %r12d
.LBB1_103:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_104:
	movl	32(%rsp), %eax
	movl	%eax, 24(%rsp)
	movl	$-1, 36(%rsp)
	leaq	36(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB1_110
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_108
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_107:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_107
	jmp	.LBB1_109
.LBB1_108:
	xorl	%r12d, %r12d
.LBB1_109:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_110:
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
	leaq	.L__unnamed_2(%rip), %rdx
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
	je	.LBB1_116
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_114
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_113:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_113
	jmp	.LBB1_115
.LBB1_114:
	xorl	%r13d, %r13d
.LBB1_115:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movq	40(%rsp), %r13
.LBB1_116:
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
	leaq	_280168(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%r13, %rdi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB1_123
	cmpl	$10, %eax
	je	.LBB1_123
	movl	%eax, 8(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_121
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_120:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_120
	jmp	.LBB1_122
.LBB1_121:
	xorl	%r13d, %r13d
.LBB1_122:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movl	8(%rsp), %eax
	movq	40(%rsp), %r13
	xorl	%r12d, %r12d
.LBB1_123:
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_280229(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_280247(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_280262(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	callq	anydsl_sync_event@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	callq	anydsl_check_event@PLT
	testb	$1, %al
	je	.LBB1_135
	xorl	%r12d, %r12d
	movq	%r13, %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB1_134
	cmpl	$10, %eax
	je	.LBB1_135
	movl	%eax, 8(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_132
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_128:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_128
	jmp	.LBB1_133
.LBB1_132:
	xorl	%r13d, %r13d
.LBB1_133:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	cmpl	$0, 8(%rsp)
	movq	40(%rsp), %r13
	movl	$0, %r12d
	jne	.LBB1_135
.LBB1_134:
	movl	$1, %r12d
.LBB1_135:
	leaq	_280337(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%eax, %eax
	movl	$65, %ecx
	movl	$192, %edx
	.p2align	4, 0x90
.LBB1_136:
	movl	-4(%r14,%rcx,4), %esi
	xorl	%edi, %edi
	cmpq	%rsi, %rdx
	setne	%dil
	addl	%edi, %eax
	decq	%rcx
	addq	$-3, %rdx
	cmpq	$1, %rcx
	ja	.LBB1_136
	xorl	%esi, %esi
	testl	%eax, %eax
	sete	%sil
	leaq	_280392(%rip), %rdi
	callq	expect@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	movq	%r15, 104(%rsp)
	js	.LBB1_139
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
	jmp	.LBB1_140
.LBB1_139:
	xorl	%esi, %esi
.LBB1_140:
	leaq	_280423(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%r13, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_280438(%rip), %rdi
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
	leaq	.L__unnamed_3(%rip), %rdx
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
	leaq	_280490(%rip), %rdi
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
	leaq	_280510(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB1_146
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_144
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_143:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_143
	jmp	.LBB1_145
.LBB1_144:
	xorl	%r12d, %r12d
.LBB1_145:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_146:
	movl	12(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	movq	40(%rsp), %r13
	je	.LBB1_152
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_150
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_149:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_149
	jmp	.LBB1_151
.LBB1_150:
	xorl	%r12d, %r12d
.LBB1_151:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_152:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_280616(%rip), %rdi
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
.Lfunc_end1:
	.size	on_opencl, .Lfunc_end1-on_opencl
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
	je	.LBB2_4
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_2
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_110:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_110
	jmp	.LBB2_3
.LBB2_2:
	xorl	%r14d, %r14d
.LBB2_3:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_4:
	movl	$0, 44(%rsp)
	leaq	44(%rsp), %r8
	movl	$4, %ecx
	movl	$2, %edi
	movq	%r12, %rsi
	xorl	%edx, %edx
	movl	$4, %r9d
	callq	anydsl_enqueue_fill@PLT
	testl	%eax, %eax
	je	.LBB2_8
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_6
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_108:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_108
	jmp	.LBB2_7
.LBB2_6:
	xorl	%r14d, %r14d
.LBB2_7:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_8:
	movq	$0, 24(%rsp)
	leaq	24(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_12
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_10
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_106:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_106
	jmp	.LBB2_11
.LBB2_10:
	xorl	%r14d, %r14d
.LBB2_11:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_12:
	movq	24(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_begin_capture@PLT
	testl	%eax, %eax
	je	.LBB2_16
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_14
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_104:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_104
	jmp	.LBB2_15
.LBB2_14:
	xorl	%r14d, %r14d
.LBB2_15:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_16:
	movq	%r12, 72(%rsp)
	movl	%ebp, %r12d
	movl	$1, %ebp
	movabsq	$17179869192, %rbx
	movabsq	$4294967297, %r14
	.p2align	4, 0x90
.LBB2_17:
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
	leaq	.L__unnamed_4(%rip), %rdx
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
	je	.LBB2_17
	movl	$2, %edi
	callq	anydsl_end_capture@PLT
	testl	%eax, %eax
	je	.LBB2_22
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_20
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_102:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_102
	jmp	.LBB2_21
.LBB2_20:
	xorl	%r14d, %r14d
.LBB2_21:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_22:
	movq	24(%rsp), %r12
	leaq	_278042(%rip), %rdi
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
	je	.LBB2_26
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_24
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_100:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_100
	jmp	.LBB2_25
.LBB2_24:
	xorl	%r14d, %r14d
.LBB2_25:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_26:
	leaq	248(%rsp), %rcx
	movq	%r12, %rdi
	movl	$1, %esi
	xorl	%edx, %edx
	movl	$1, %r8d
	callq	anydsl_set_sequence_accesses@PLT
	testl	%eax, %eax
	je	.LBB2_30
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_28
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_98:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_98
	jmp	.LBB2_29
.LBB2_28:
	xorl	%r14d, %r14d
.LBB2_29:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_30:
	movl	$-1, 20(%rsp)
	leaq	_278159(%rip), %rax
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
	je	.LBB2_34
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_32
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_96:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_96
	jmp	.LBB2_33
.LBB2_32:
	xorl	%r14d, %r14d
.LBB2_33:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_34:
	leaq	96(%rsp), %rdx
	movq	%r12, %rdi
	movl	$1, %esi
	movq	%r13, %rcx
	callq	anydsl_get_fusion_times@PLT
	testl	%eax, %eax
	movq	72(%rsp), %r13
	je	.LBB2_38
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_36
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_94:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_94
	jmp	.LBB2_37
.LBB2_36:
	xorl	%r14d, %r14d
.LBB2_37:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_38:
	xorl	%esi, %esi
	cmpl	$0, 20(%rsp)
	sete	%sil
	leaq	_278276(%rip), %rdi
	callq	expect@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_42
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_40
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_92:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_92
	jmp	.LBB2_41
.LBB2_40:
	xorl	%r14d, %r14d
.LBB2_41:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_42:
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_46
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_44
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_90:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_90
	jmp	.LBB2_45
.LBB2_44:
	xorl	%r14d, %r14d
.LBB2_45:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_46:
	leaq	_278373(%rip), %rdi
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
	je	.LBB2_50
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_48
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_88:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_88
	jmp	.LBB2_49
.LBB2_48:
	xorl	%r14d, %r14d
.LBB2_49:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_50:
	leaq	_278432(%rip), %rdi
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
	je	.LBB2_54
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_52
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_86:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_86
	jmp	.LBB2_53
.LBB2_52:
	xorl	%r14d, %r14d
.LBB2_53:
	callq	anydsl_print_flush@PLT
	movslq	%r14d, %rdx
	movl	$2, %edi
	movq	%rbx, %rsi
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_54:
	leaq	_278492(%rip), %rdi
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
	je	.LBB2_58
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_56
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_84:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_84
	jmp	.LBB2_57
.LBB2_56:
	xorl	%r14d, %r14d
.LBB2_57:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_58:
	leaq	_278552(%rip), %rdi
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
	je	.LBB2_62
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_60
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_82:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_82
	jmp	.LBB2_61
.LBB2_60:
	xorl	%r14d, %r14d
.LBB2_61:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_62:
	leaq	_278608(%rip), %rdi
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
	je	.LBB2_66
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_64
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_80:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_80
	jmp	.LBB2_65
.LBB2_64:
	xorl	%r14d, %r14d
.LBB2_65:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_66:
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_enqueue_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_70
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_68
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_78:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_78
	jmp	.LBB2_69
.LBB2_68:
	xorl	%r14d, %r14d
.LBB2_69:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_70:
	movq	%r12, %rdi
	callq	anydsl_destroy_sequence@PLT
	testl	%eax, %eax
	je	.LBB2_74
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_72
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_76:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_76
	jmp	.LBB2_73
.LBB2_72:
	xorl	%r14d, %r14d
.LBB2_73:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_74:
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
	leaq	_278777(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$43210, 4(%rbx)
	sete	%sil
	leaq	_278795(%rip), %rdi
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
.Lfunc_end2:
	.size	replayed, .Lfunc_end2-replayed
	.cfi_endproc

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
	leaq	_277554(%rip), %rdi
	callq	anydsl_print_string@PLT
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	xorl	%edi, %edi
	movq	%rax, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB3_4
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB3_2
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB3_6:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB3_6
	jmp	.LBB3_3
.LBB3_2:
	xorl	%r14d, %r14d
.LBB3_3:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_277620(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB3_4:
	leaq	_277631(%rip), %rdi
	addq	$8, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	jmp	anydsl_print_string@PLT
.Lfunc_end3:
	.size	mistake, .Lfunc_end3-mistake
	.cfi_endproc

	.type	_277620,@object
	.section	.rodata,"a",@progbits
_277620:
	.asciz	"\n"
	.size	_277620, 2

	.type	_279618,@object
	.p2align	4, 0x0
_279618:
	.asciz	"a capture runs nothing"
	.size	_279618, 23

	.type	_279623,@object
_279623:
	.asciz	"replay"
	.size	_279623, 7

	.type	_279864,@object
	.p2align	4, 0x0
_279864:
	.asciz	"the rows have arrived"
	.size	_279864, 22

	.type	_281892,@object
	.p2align	4, 0x0
_281892:
	.asciz	"there is one host"
	.size	_281892, 18

	.type	_281920,@object
	.p2align	4, 0x0
_281920:
	.asciz	"each of its nodes is a thread"
	.size	_281920, 30

	.type	_280168,@object
	.p2align	4, 0x0
_280168:
	.asciz	"a held event is not done"
	.size	_280168, 25

	.type	_280229,@object
	.p2align	4, 0x0
_280229:
	.asciz	"a stream that waits times out"
	.size	_280229, 30

	.type	_280247,@object
	.p2align	4, 0x0
_280247:
	.asciz	"there is no time yet"
	.size	_280247, 21

	.type	_280262,@object
	.p2align	4, 0x0
_280262:
	.asciz	"nothing has arrived"
	.size	_280262, 20

	.type	_280337,@object
	.p2align	4, 0x0
_280337:
	.asciz	"the event is done"
	.size	_280337, 18

	.type	_280392,@object
	.p2align	4, 0x0
_280392:
	.asciz	"the numbers have arrived"
	.size	_280392, 25

	.type	_280423,@object
	.p2align	4, 0x0
_280423:
	.asciz	"both units agree"
	.size	_280423, 17

	.type	_280438,@object
	.p2align	4, 0x0
_280438:
	.asciz	"devices share a timeline"
	.size	_280438, 25

	.type	_280490,@object
	.p2align	4, 0x0
_280490:
	.asciz	"a block takes time"
	.size	_280490, 19

	.type	_280510,@object
	.p2align	4, 0x0
_280510:
	.asciz	"the timed block ran once"
	.size	_280510, 25

	.type	_280616,@object
	.p2align	4, 0x0
_280616:
	.asciz	"a destroyed stream is gone"
	.size	_280616, 27

	.type	_282575,@object
	.p2align	4, 0x0
_282575:
	.asciz	"the host's clock times its code"
	.size	_282575, 32

	.type	.L__unnamed_2,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_2:
	.asciz	"lambda_280086"
	.size	.L__unnamed_2, 14

	.type	.L__unnamed_3,@object
.L__unnamed_3:
	.asciz	"lambda_280450"
	.size	.L__unnamed_3, 14

	.type	_278042,@object
	.section	.rodata,"a",@progbits
_278042:
	.asciz	"*"
	.size	_278042, 2

	.type	_278159,@object
_278159:
	.zero	1
	.size	_278159, 1

	.type	_278276,@object
	.p2align	4, 0x0
_278276:
	.asciz	"the two launches fuse"
	.size	_278276, 22

	.type	_278373,@object
_278373:
	.asciz	"int"
	.size	_278373, 4

	.type	_278432,@object
_278432:
	.asciz	"long"
	.size	_278432, 5

	.type	_278492,@object
_278492:
	.asciz	"float"
	.size	_278492, 6

	.type	_278552,@object
_278552:
	.asciz	"double"
	.size	_278552, 7

	.type	_278608,@object
_278608:
	.asciz	"*"
	.size	_278608, 2

	.type	_278777,@object
_278777:
	.asciz	"each replay ran"
	.size	_278777, 16

	.type	_278795,@object
	.p2align	4, 0x0
_278795:
	.asciz	"the last had other arguments"
	.size	_278795, 29

	.type	.L__unnamed_4,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_4:
	.asciz	"lambda_277934"
	.size	.L__unnamed_4, 14

	.type	.L__unnamed_1,@object
.L__unnamed_1:
	.asciz	"program.cl"
	.size	.L__unnamed_1, 11

	.type	_277554,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_277554:
	.asciz	"before the mistake\n"
	.size	_277554, 20

	.type	_277631,@object
	.p2align	4, 0x0
_277631:
	.asciz	"after the mistake\n"
	.size	_277631, 19

	.section	".note.GNU-stack","",@progbits
