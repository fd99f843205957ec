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
	subq	$56, %rsp
	.cfi_def_cfa_offset 112
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
	xorl	%edi, %edi
	callq	anydsl_device_count@PLT
	xorl	%esi, %esi
	cmpl	$1, %eax
	sete	%sil
	leaq	_96470(%rip), %rdi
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
.LBB0_1:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB0_1
	movl	$-1, 16(%rsp)
	leaq	16(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB0_6
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_52:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_52
	jmp	.LBB0_5
.LBB0_4:
	xorl	%r12d, %r12d
.LBB0_5:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_6:
	movl	16(%rsp), %eax
	movl	%eax, 12(%rsp)
	movl	$-1, 20(%rsp)
	leaq	20(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB0_10
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB0_8
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_50:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB0_50
	jmp	.LBB0_9
.LBB0_8:
	xorl	%r12d, %r12d
.LBB0_9:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_10:
	movl	20(%rsp), %ebp
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r15
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, 24(%rsp)
	xorl	%edi, %edi
	movq	%r15, 40(%rsp)
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	movl	12(%rsp), %r15d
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
	movl	%ebp, 8(%rsp)
	movl	%ebp, %edi
	movq	%r12, 32(%rsp)
	movq	%r12, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB0_14
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_12
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_48:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_48
	jmp	.LBB0_13
.LBB0_12:
	xorl	%r15d, %r15d
.LBB0_13:
	callq	anydsl_print_flush@PLT
	movslq	%r15d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_14:
	movq	$256, (%rsp)
	xorl	%r12d, %r12d
	movl	$4, %r9d
	movl	8(%rsp), %ebp
	movl	%ebp, %edi
	movq	%r13, 48(%rsp)
	movq	%r13, %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%r14, %r8
	callq	anydsl_copy_async@PLT
	movl	%ebp, %edi
	movq	24(%rsp), %rbp
	movq	%rbp, %rsi
	callq	anydsl_record_event@PLT
	xorl	%edi, %edi
	movq	32(%rsp), %rsi
	callq	anydsl_check_event@PLT
	notb	%al
	movzbl	%al, %esi
	andl	$1, %esi
	leaq	_95547(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%rbp, %rdi
	callq	anydsl_wait_event@PLT
	movl	%eax, %r13d
	testl	%eax, %eax
	je	.LBB0_19
	cmpl	$10, %r13d
	je	.LBB0_19
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_17
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_46:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_46
	jmp	.LBB0_18
.LBB0_17:
	xorl	%r15d, %r15d
.LBB0_18:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movq	24(%rsp), %rbp
	xorl	%r12d, %r12d
.LBB0_19:
	xorl	%esi, %esi
	testl	%r13d, %r13d
	setne	%sil
	leaq	_95616(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_95635(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_95653(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	xorl	%edi, %edi
	movq	%rbp, %rsi
	callq	anydsl_sync_event@PLT
	xorl	%edi, %edi
	movq	32(%rsp), %r13
	movq	%r13, %rsi
	callq	anydsl_check_event@PLT
	testb	$1, %al
	je	.LBB0_26
	xorl	%r12d, %r12d
	movq	%rbp, %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB0_25
	cmpl	$10, %eax
	je	.LBB0_26
	movl	%eax, %r13d
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_23
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_44:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_44
	jmp	.LBB0_24
.LBB0_23:
	xorl	%r15d, %r15d
.LBB0_24:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	testl	%r13d, %r13d
	movq	32(%rsp), %r13
	movq	24(%rsp), %rbp
	movl	$0, %r12d
	jne	.LBB0_26
.LBB0_25:
	movl	$1, %r12d
.LBB0_26:
	leaq	_95733(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%eax, %eax
	movl	$64, %ecx
	.p2align	4, 0x90
.LBB0_27:
	movl	(%r14,%rcx,4), %edx
	xorl	%esi, %esi
	cmpq	%rdx, %rcx
	setne	%sil
	addl	%esi, %eax
	leaq	-1(%rcx), %rdx
	cmpq	$1, %rcx
	movq	%rdx, %rcx
	ja	.LBB0_27
	xorl	%esi, %esi
	testl	%eax, %eax
	sete	%sil
	leaq	_95792(%rip), %rdi
	callq	expect@PLT
	xorl	%r12d, %r12d
	xorl	%edi, %edi
	movq	%r13, %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	js	.LBB0_30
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
.LBB0_30:
	leaq	_95823(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_95839(%rip), %rdi
	callq	expect@PLT
	movl	12(%rsp), %ebp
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
	leaq	_95894(%rip), %rdi
	callq	expect@PLT
	movq	$4, (%rsp)
	movl	$8, %edx
	movl	%ebp, %edi
	movq	48(%rsp), %r13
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
	leaq	_95915(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB0_34
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_32
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_42:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_42
	jmp	.LBB0_33
.LBB0_32:
	xorl	%r15d, %r15d
.LBB0_33:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_34:
	movl	8(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB0_38
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB0_36
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB0_40:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB0_40
	jmp	.LBB0_37
.LBB0_36:
	xorl	%r15d, %r15d
.LBB0_37:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_38:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_96027(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	32(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	24(%rsp), %rsi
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
	leaq	_97158(%rip), %rdi
	callq	expect@PLT
	addq	$56, %rsp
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
	subq	$184, %rsp
	.cfi_def_cfa_offset 240
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	.cfi_offset %rbp, -16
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
	movq	%rax, 24(%rsp)
	movl	$1, %eax
	.p2align	4, 0x90
.LBB1_1:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB1_1
	movl	$-1, 40(%rsp)
	leaq	40(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB1_6
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_53:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_53
	jmp	.LBB1_5
.LBB1_4:
	xorl	%r12d, %r12d
.LBB1_5:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_6:
	movl	40(%rsp), %eax
	movl	%eax, 36(%rsp)
	movl	$-1, 44(%rsp)
	leaq	44(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB1_10
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_8
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_51:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_51
	jmp	.LBB1_9
.LBB1_8:
	xorl	%r12d, %r12d
.LBB1_9:
	callq	anydsl_print_flush@PLT
	movslq	%r12d, %rdx
	movl	$2, %edi
	movq	%r15, %rsi
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_10:
	movl	44(%rsp), %eax
	movl	%eax, 20(%rsp)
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
	movq	%r15, 56(%rsp)
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	movl	36(%rsp), %ebp
	movl	%ebp, %edi
	callq	hold_stream@PLT
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	xorl	%edi, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	%ebp, %ecx
	movq	32(%rsp), %r15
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
	movq	%r15, 112(%rsp)
	movq	%r12, %r15
	leaq	112(%rsp), %rax
	movq	%rax, 104(%rsp)
	movl	$8, 72(%rsp)
	movl	$8, 76(%rsp)
	movl	$8, 80(%rsp)
	movb	$1, 14(%rsp)
	movabsq	$4294967360, %rax
	movq	%rax, 136(%rsp)
	movl	$1, 144(%rsp)
	movabsq	$4294967312, %rax
	movq	%rax, 148(%rsp)
	movl	$1, 156(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	22(%rsp), %rax
	leaq	88(%rsp), %r10
	leaq	84(%rsp), %r11
	leaq	80(%rsp), %r12
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_2(%rip), %rdx
	leaq	144(%rsp), %rcx
	leaq	156(%rsp), %r8
	leaq	112(%rsp), %r9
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
	movl	20(%rsp), %edi
	movq	%r15, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	movq	%r13, 48(%rsp)
	je	.LBB1_14
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_12
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_49:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_49
	jmp	.LBB1_13
.LBB1_12:
	xorl	%r13d, %r13d
.LBB1_13:
	callq	anydsl_print_flush@PLT
	movslq	%r13d, %rdx
	movl	$2, %edi
	movq	%r12, %rsi
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movq	48(%rsp), %r13
.LBB1_14:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	xorl	%r12d, %r12d
	movl	$4, %r9d
	movl	28(%rsp), %ebp
	movl	%ebp, %edi
	movq	32(%rsp), %rsi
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
	leaq	_95547(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%r13, %rdi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB1_19
	cmpl	$10, %eax
	je	.LBB1_19
	movl	%eax, 16(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_17
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_47:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_47
	jmp	.LBB1_18
.LBB1_17:
	xorl	%r13d, %r13d
.LBB1_18:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movl	16(%rsp), %eax
	movq	48(%rsp), %r13
	xorl	%r12d, %r12d
.LBB1_19:
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_95616(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	56(%rsp), %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_95635(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_95653(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	callq	anydsl_sync_event@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	callq	anydsl_check_event@PLT
	testb	$1, %al
	je	.LBB1_26
	xorl	%r12d, %r12d
	movq	%r13, %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	testl	%eax, %eax
	je	.LBB1_25
	cmpl	$10, %eax
	je	.LBB1_26
	movl	%eax, 16(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_23
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_45:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB1_45
	jmp	.LBB1_24
.LBB1_23:
	xorl	%r13d, %r13d
.LBB1_24:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	cmpl	$0, 16(%rsp)
	movq	48(%rsp), %r13
	movl	$0, %r12d
	jne	.LBB1_26
.LBB1_25:
	movl	$1, %r12d
.LBB1_26:
	leaq	_95733(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%eax, %eax
	movl	$65, %ecx
	movl	$192, %edx
	.p2align	4, 0x90
.LBB1_27:
	movl	-4(%r14,%rcx,4), %esi
	xorl	%edi, %edi
	cmpq	%rsi, %rdx
	setne	%dil
	addl	%edi, %eax
	decq	%rcx
	addq	$-3, %rdx
	cmpq	$1, %rcx
	ja	.LBB1_27
	xorl	%esi, %esi
	testl	%eax, %eax
	sete	%sil
	leaq	_95792(%rip), %rdi
	callq	expect@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r13, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	movq	%r15, 96(%rsp)
	js	.LBB1_29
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
	jmp	.LBB1_31
.LBB1_29:
	xorl	%esi, %esi
.LBB1_31:
	leaq	_95823(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	56(%rsp), %rsi
	movq	%r13, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_95839(%rip), %rdi
	callq	expect@PLT
	movl	36(%rsp), %ebp
	movl	%ebp, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r13
	movl	%ebp, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	movl	%ebp, %edi
	movq	%r13, %rsi
	callq	anydsl_record_event@PLT
	movq	24(%rsp), %rax
	movq	%rax, 128(%rsp)
	leaq	128(%rsp), %rax
	movq	%rax, 120(%rsp)
	movl	$8, 84(%rsp)
	movl	$8, 88(%rsp)
	movl	$8, 92(%rsp)
	movb	$1, 15(%rsp)
	movabsq	$4294967360, %rax
	movq	%rax, 160(%rsp)
	movl	$1, 168(%rsp)
	movabsq	$4294967312, %rax
	movq	%rax, 172(%rsp)
	movl	$1, 180(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	23(%rsp), %rax
	leaq	100(%rsp), %r10
	leaq	96(%rsp), %r11
	leaq	92(%rsp), %r15
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_3(%rip), %rdx
	leaq	168(%rsp), %rcx
	leaq	180(%rsp), %r8
	leaq	128(%rsp), %r9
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
	leaq	_95894(%rip), %rdi
	callq	expect@PLT
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	movl	$8, %edx
	movl	%ebp, %edi
	movq	32(%rsp), %rsi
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
	leaq	_95915(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB1_35
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_33
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_43:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_43
	jmp	.LBB1_34
.LBB1_33:
	xorl	%r12d, %r12d
.LBB1_34:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_35:
	movl	20(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	movq	48(%rsp), %r13
	je	.LBB1_39
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_37
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_41:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_41
	jmp	.LBB1_38
.LBB1_37:
	xorl	%r12d, %r12d
.LBB1_38:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_39:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_96027(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	56(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	movl	$2, %edi
	movq	96(%rsp), %rsi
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
	movq	24(%rsp), %rsi
	callq	anydsl_release@PLT
	addq	$184, %rsp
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
	leaq	_96379(%rip), %rdi
	callq	anydsl_print_string@PLT
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	xorl	%edi, %edi
	movq	%rax, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB2_4
	callq	anydsl_last_error@PLT
	movq	%rax, %rbx
	cmpb	$0, (%rax)
	je	.LBB2_2
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_6:
	leaq	1(%rax), %r14
	cmpb	$0, 1(%rbx,%rax)
	movq	%r14, %rax
	jne	.LBB2_6
	jmp	.LBB2_3
.LBB2_2:
	xorl	%r14d, %r14d
.LBB2_3:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%rbx, %rsi
	movq	%r14, %rdx
	callq	write@PLT
	leaq	_95346(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_4:
	leaq	_96435(%rip), %rdi
	addq	$8, %rsp
	.cfi_def_cfa_offset 24
	popq	%rbx
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	jmp	anydsl_print_string@PLT
.Lfunc_end2:
	.size	mistake, .Lfunc_end2-mistake
	.cfi_endproc

	.type	_96470,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_96470:
	.asciz	"there is one host"
	.size	_96470, 18

	.type	_95346,@object
_95346:
	.asciz	"\n"
	.size	_95346, 2

	.type	_95547,@object
	.p2align	4, 0x0
_95547:
	.asciz	"a held event is not done"
	.size	_95547, 25

	.type	_95616,@object
	.p2align	4, 0x0
_95616:
	.asciz	"a stream that waits times out"
	.size	_95616, 30

	.type	_95635,@object
	.p2align	4, 0x0
_95635:
	.asciz	"there is no time yet"
	.size	_95635, 21

	.type	_95653,@object
	.p2align	4, 0x0
_95653:
	.asciz	"nothing has arrived"
	.size	_95653, 20

	.type	_95733,@object
	.p2align	4, 0x0
_95733:
	.asciz	"the event is done"
	.size	_95733, 18

	.type	_95792,@object
	.p2align	4, 0x0
_95792:
	.asciz	"the numbers have arrived"
	.size	_95792, 25

	.type	_95823,@object
	.p2align	4, 0x0
_95823:
	.asciz	"both units agree"
	.size	_95823, 17

	.type	_95839,@object
	.p2align	4, 0x0
_95839:
	.asciz	"devices share a timeline"
	.size	_95839, 25

	.type	_95894,@object
	.p2align	4, 0x0
_95894:
	.asciz	"a block takes time"
	.size	_95894, 19

	.type	_95915,@object
	.p2align	4, 0x0
_95915:
	.asciz	"the timed block ran once"
	.size	_95915, 25

	.type	_96027,@object
	.p2align	4, 0x0
_96027:
	.asciz	"a destroyed stream is gone"
	.size	_96027, 27

	.type	_97158,@object
	.p2align	4, 0x0
_97158:
	.asciz	"the host's clock times its code"
	.size	_97158, 32

	.type	.L__unnamed_2,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_2:
	.asciz	"_95440"
	.size	.L__unnamed_2, 7

	.type	.L__unnamed_3,@object
.L__unnamed_3:
	.asciz	"_95851"
	.size	.L__unnamed_3, 7

	.type	.L__unnamed_1,@object
.L__unnamed_1:
	.asciz	"program.cl"
	.size	.L__unnamed_1, 11

	.type	_96379,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_96379:
	.asciz	"before the mistake\n"
	.size	_96379, 20

	.type	_96435,@object
	.p2align	4, 0x0
_96435:
	.asciz	"after the mistake\n"
	.size	_96435, 19

	.section	".note.GNU-stack","",@progbits
