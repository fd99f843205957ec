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
	leaq	_74139(%rip), %rdi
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
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB0_4:
	leaq	_74152(%rip), %rdi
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
	subq	$72, %rsp
	.cfi_def_cfa_offset 128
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
	leaq	_73581(%rip), %rdi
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
	movq	%rax, 56(%rsp)
	movl	$1, %eax
	.p2align	4, 0x90
.LBB1_1:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB1_1
	movl	$-1, 32(%rsp)
	leaq	32(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB1_6
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_10:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_10
	jmp	.LBB1_5
.LBB1_4:
	xorl	%r12d, %r12d
.LBB1_5:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_6:
	movl	32(%rsp), %ebp
	movl	$-1, 36(%rsp)
	leaq	36(%rsp), %rsi
	xorl	%edi, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB1_14
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_8
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_12:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_12
	jmp	.LBB1_13
.LBB1_8:
	xorl	%r12d, %r12d
.LBB1_13:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_14:
	movl	36(%rsp), %r13d
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r15
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, 16(%rsp)
	xorl	%edi, %edi
	movq	%r15, 48(%rsp)
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
	movl	%ebp, %edi
	callq	hold_stream@PLT
	movq	$256, (%rsp)
	xorl	%edi, %edi
	movq	%rbx, %rsi
	xorl	%edx, %edx
	movl	%ebp, %ecx
	movq	56(%rsp), %r8
	xorl	%r9d, %r9d
	callq	anydsl_copy_async@PLT
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_record_event@PLT
	movl	%r13d, 28(%rsp)
	movl	%r13d, %edi
	movq	%r12, 40(%rsp)
	movq	%r12, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB1_18
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB1_16
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_23:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB1_23
	jmp	.LBB1_17
.LBB1_16:
	xorl	%r15d, %r15d
.LBB1_17:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_18:
	movl	%ebp, 68(%rsp)
	movq	$256, (%rsp)
	xorl	%r12d, %r12d
	movl	$4, %r9d
	movl	28(%rsp), %ebp
	movl	%ebp, %edi
	movq	56(%rsp), %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%r14, %r8
	callq	anydsl_copy_async@PLT
	movl	%ebp, %edi
	movq	16(%rsp), %r15
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_check_event@PLT
	notb	%al
	movzbl	%al, %esi
	andl	$1, %esi
	leaq	_72881(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%r15, %rdi
	callq	anydsl_wait_event@PLT
	cmpl	$10, %eax
	je	.LBB1_27
	movl	%eax, %r13d
	testl	%eax, %eax
	je	.LBB1_28
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	xorl	%r12d, %r12d
	cmpb	$0, (%rax)
	je	.LBB1_21
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_25:
	leaq	1(%rax), %rbp
	cmpb	$0, 1(%r15,%rax)
	movq	%rbp, %rax
	jne	.LBB1_25
	jmp	.LBB1_26
.LBB1_21:
	xorl	%ebp, %ebp
.LBB1_26:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%rbp, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	testl	%r13d, %r13d
	je	.LBB1_28
.LBB1_27:
	movl	$1, %r12d
.LBB1_28:
	leaq	_72908(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	xorl	%ebp, %ebp
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	16(%rsp), %r15
	movq	%r15, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_72927(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_72945(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	xorl	%edi, %edi
	movq	%r15, %rsi
	callq	anydsl_sync_event@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %r13
	movq	%r13, %rsi
	callq	anydsl_check_event@PLT
	movl	$0, %r15d
	testb	$1, %al
	je	.LBB1_35
	xorl	%r15d, %r15d
	movq	16(%rsp), %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	cmpl	$10, %eax
	je	.LBB1_35
	testl	%eax, %eax
	je	.LBB1_34
	movl	%eax, %r13d
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_32
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_47:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_47
	jmp	.LBB1_33
.LBB1_32:
	xorl	%r12d, %r12d
.LBB1_33:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movl	%r13d, %eax
	movq	40(%rsp), %r13
.LBB1_34:
	xorl	%r15d, %r15d
	testl	%eax, %eax
	sete	%r15b
.LBB1_35:
	leaq	_72982(%rip), %rdi
	movl	%r15d, %esi
	callq	expect@PLT
	movl	$64, %eax
	.p2align	4, 0x90
.LBB1_36:
	movl	(%r14,%rax,4), %ecx
	xorl	%edx, %edx
	cmpq	%rcx, %rax
	setne	%dl
	addl	%edx, %ebp
	leaq	-1(%rax), %rcx
	cmpq	$1, %rax
	movq	%rcx, %rax
	ja	.LBB1_36
	xorl	%esi, %esi
	testl	%ebp, %ebp
	sete	%sil
	leaq	_73038(%rip), %rdi
	callq	expect@PLT
	xorl	%r15d, %r15d
	xorl	%edi, %edi
	movq	%r13, %rsi
	movq	16(%rsp), %rbp
	movq	%rbp, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	js	.LBB1_39
	movq	%rax, %r12
	xorl	%edi, %edi
	movq	%r13, %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_us_event@PLT
	movq	%rax, %rcx
	shrq	$3, %r12
	movabsq	$2361183241434822607, %rdx
	movq	%r12, %rax
	mulq	%rdx
	shrq	$4, %rdx
	xorl	%r15d, %r15d
	cmpq	%rdx, %rcx
	sete	%r15b
.LBB1_39:
	leaq	_73069(%rip), %rdi
	movl	%r15d, %esi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%rbp, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_73085(%rip), %rdi
	callq	expect@PLT
	movl	68(%rsp), %ebp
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
	leaq	_73140(%rip), %rdi
	callq	expect@PLT
	movq	$4, (%rsp)
	movl	$8, %edx
	movl	%ebp, %edi
	movq	56(%rsp), %r13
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
	leaq	_73161(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB1_43
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_41
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_49:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_49
	jmp	.LBB1_42
.LBB1_41:
	xorl	%r12d, %r12d
.LBB1_42:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_43:
	movl	28(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB1_53
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB1_45
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB1_51:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB1_51
	jmp	.LBB1_52
.LBB1_45:
	xorl	%r12d, %r12d
.LBB1_52:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB1_53:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_73187(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	xorl	%edi, %edi
	movq	16(%rsp), %rsi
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
	leaq	_73966(%rip), %rdi
	callq	expect@PLT
	addq	$72, %rsp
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
	.size	on_host, .Lfunc_end1-on_host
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
	subq	$168, %rsp
	.cfi_def_cfa_offset 224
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
	movq	%rax, 16(%rsp)
	movl	$1, %eax
	.p2align	4, 0x90
.LBB2_1:
	movl	%eax, -4(%rbx,%rax,4)
	movl	$0, (%r14,%rax,4)
	incq	%rax
	cmpq	$65, %rax
	jne	.LBB2_1
	movl	$-1, 32(%rsp)
	leaq	32(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB2_6
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_4
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_10:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_10
	jmp	.LBB2_5
.LBB2_4:
	xorl	%r12d, %r12d
.LBB2_5:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_6:
	movl	32(%rsp), %ebp
	movl	$-1, 36(%rsp)
	leaq	36(%rsp), %rsi
	movl	$2, %edi
	callq	anydsl_create_stream@PLT
	testl	%eax, %eax
	je	.LBB2_14
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_8
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_12:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_12
	jmp	.LBB2_13
.LBB2_8:
	xorl	%r12d, %r12d
.LBB2_13:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_14:
	movl	36(%rsp), %r13d
	xorl	%edi, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r15
	movl	$2, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, %r12
	movl	$2, %edi
	callq	anydsl_create_event@PLT
	movq	%rax, 8(%rsp)
	xorl	%edi, %edi
	movq	%r15, 48(%rsp)
	movq	%r15, %rsi
	callq	anydsl_record_event@PLT
	callq	spend_a_millisecond@PLT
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
	movq	%r15, 96(%rsp)
	leaq	96(%rsp), %rax
	movq	%rax, 88(%rsp)
	movl	$8, 64(%rsp)
	movl	$8, 68(%rsp)
	movl	$8, 72(%rsp)
	movb	$1, 2(%rsp)
	movabsq	$4294967360, %rax
	movq	%rax, 120(%rsp)
	movl	$1, 128(%rsp)
	movabsq	$4294967312, %rax
	movq	%rax, 132(%rsp)
	movl	$1, 140(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	10(%rsp), %rax
	leaq	80(%rsp), %r10
	leaq	76(%rsp), %r11
	leaq	72(%rsp), %r15
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_2(%rip), %rdx
	leaq	128(%rsp), %rcx
	leaq	140(%rsp), %r8
	leaq	96(%rsp), %r9
	movl	%edi, 68(%rsp)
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
	movl	%ebp, %edi
	movq	%r12, %rsi
	callq	anydsl_record_event@PLT
	movl	%r13d, 28(%rsp)
	movl	%r13d, %edi
	movq	%r12, 40(%rsp)
	movq	%r12, %rsi
	callq	anydsl_enqueue_wait@PLT
	testl	%eax, %eax
	je	.LBB2_18
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_16
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_23:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_23
	jmp	.LBB2_17
.LBB2_16:
	xorl	%r13d, %r13d
.LBB2_17:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_18:
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	xorl	%r13d, %r13d
	movl	$4, %r9d
	movl	36(%rsp), %r15d
	movl	%r15d, %edi
	movq	24(%rsp), %rsi
	xorl	%edx, %edx
	xorl	%ecx, %ecx
	movq	%r14, %r8
	pushq	$256
	.cfi_adjust_cfa_offset 8
	callq	anydsl_copy_async@PLT
	addq	$16, %rsp
	.cfi_adjust_cfa_offset -16
	movl	%r15d, %edi
	movq	8(%rsp), %r12
	movq	%r12, %rsi
	callq	anydsl_record_event@PLT
	movl	$2, %edi
	movq	40(%rsp), %rsi
	callq	anydsl_check_event@PLT
	notb	%al
	movzbl	%al, %esi
	andl	$1, %esi
	leaq	_72881(%rip), %rdi
	callq	expect@PLT
	movl	$1000000, %esi
	movq	%r12, %rdi
	callq	anydsl_wait_event@PLT
	cmpl	$10, %eax
	je	.LBB2_27
	testl	%eax, %eax
	je	.LBB2_28
	movl	%eax, 4(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	xorl	%r13d, %r13d
	cmpb	$0, (%rax)
	je	.LBB2_21
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_25:
	leaq	1(%rax), %r15
	cmpb	$0, 1(%r12,%rax)
	movq	%r15, %rax
	jne	.LBB2_25
	jmp	.LBB2_26
.LBB2_21:
	xorl	%r15d, %r15d
.LBB2_26:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r15, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	cmpl	$0, 4(%rsp)
	movq	8(%rsp), %r12
	je	.LBB2_28
.LBB2_27:
	movl	$1, %r13d
.LBB2_28:
	leaq	_72908(%rip), %rdi
	movl	%r13d, %esi
	callq	expect@PLT
	xorl	%r15d, %r15d
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%r12, %rdx
	callq	anydsl_query_ns_event@PLT
	xorl	%esi, %esi
	cmpq	$-1, %rax
	sete	%sil
	leaq	_72927(%rip), %rdi
	callq	expect@PLT
	xorl	%esi, %esi
	cmpl	$0, 4(%r14)
	sete	%sil
	leaq	_72945(%rip), %rdi
	callq	expect@PLT
	callq	let_go@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	callq	anydsl_sync_event@PLT
	movl	$2, %edi
	movq	40(%rsp), %r13
	movq	%r13, %rsi
	callq	anydsl_check_event@PLT
	movl	$0, %r12d
	testb	$1, %al
	je	.LBB2_35
	xorl	%r12d, %r12d
	movq	8(%rsp), %rdi
	xorl	%esi, %esi
	callq	anydsl_wait_event@PLT
	cmpl	$10, %eax
	je	.LBB2_35
	testl	%eax, %eax
	je	.LBB2_34
	movl	%eax, 4(%rsp)
	callq	anydsl_last_error@PLT
	movq	%rax, %r12
	cmpb	$0, (%rax)
	je	.LBB2_32
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_40:
	leaq	1(%rax), %r13
	cmpb	$0, 1(%r12,%rax)
	movq	%r13, %rax
	jne	.LBB2_40
	jmp	.LBB2_33
.LBB2_32:
	xorl	%r13d, %r13d
.LBB2_33:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r12, %rsi
	movq	%r13, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
	movl	4(%rsp), %eax
	movq	40(%rsp), %r13
.LBB2_34:
	xorl	%r12d, %r12d
	testl	%eax, %eax
	sete	%r12b
.LBB2_35:
	leaq	_72982(%rip), %rdi
	movl	%r12d, %esi
	callq	expect@PLT
	movl	$65, %eax
	movl	$192, %ecx
	.p2align	4, 0x90
.LBB2_36:
	movl	-4(%r14,%rax,4), %edx
	xorl	%esi, %esi
	cmpq	%rdx, %rcx
	setne	%sil
	addl	%esi, %r15d
	decq	%rax
	addq	$-3, %rcx
	cmpq	$1, %rax
	ja	.LBB2_36
	xorl	%esi, %esi
	testl	%r15d, %r15d
	sete	%sil
	leaq	_73038(%rip), %rdi
	callq	expect@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	movq	8(%rsp), %r12
	movq	%r12, %rdx
	callq	anydsl_query_ns_event@PLT
	testq	%rax, %rax
	js	.LBB2_38
	movq	%rax, %r15
	movl	$2, %edi
	movq	%r13, %rsi
	movq	%r12, %rdx
	callq	anydsl_query_us_event@PLT
	movq	%rax, %rcx
	shrq	$3, %r15
	movabsq	$2361183241434822607, %rdx
	movq	%r15, %rax
	mulq	%rdx
	shrq	$4, %rdx
	xorl	%esi, %esi
	cmpq	%rdx, %rcx
	sete	%sil
	jmp	.LBB2_42
.LBB2_38:
	xorl	%esi, %esi
.LBB2_42:
	leaq	_73069(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	movq	%r12, %rdx
	callq	anydsl_query_us_event@PLT
	xorl	%esi, %esi
	testq	%rax, %rax
	setg	%sil
	leaq	_73085(%rip), %rdi
	callq	expect@PLT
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
	movq	%rax, 112(%rsp)
	leaq	112(%rsp), %rax
	movq	%rax, 104(%rsp)
	movl	$8, 76(%rsp)
	movl	$8, 80(%rsp)
	movl	$8, 84(%rsp)
	movb	$1, 3(%rsp)
	movabsq	$4294967360, %rax
	movq	%rax, 144(%rsp)
	movl	$1, 152(%rsp)
	movabsq	$4294967312, %rax
	movq	%rax, 156(%rsp)
	movl	$1, 164(%rsp)
	subq	$8, %rsp
	.cfi_adjust_cfa_offset 8
	leaq	11(%rsp), %rax
	leaq	92(%rsp), %r10
	leaq	88(%rsp), %r11
	leaq	84(%rsp), %r15
	leaq	.L__unnamed_1(%rip), %rsi
	leaq	.L__unnamed_3(%rip), %rdx
	leaq	152(%rsp), %rcx
	leaq	164(%rsp), %r8
	leaq	112(%rsp), %r9
	movl	68(%rsp), %edi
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
	leaq	_73140(%rip), %rdi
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
	leaq	_73161(%rip), %rdi
	callq	expect@PLT
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	je	.LBB2_46
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_44
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_50:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_50
	jmp	.LBB2_45
.LBB2_44:
	xorl	%r12d, %r12d
.LBB2_45:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_46:
	movl	28(%rsp), %edi
	callq	anydsl_destroy_stream@PLT
	testl	%eax, %eax
	movq	40(%rsp), %r13
	je	.LBB2_54
	callq	anydsl_last_error@PLT
	movq	%rax, %r15
	cmpb	$0, (%rax)
	je	.LBB2_48
	xorl	%eax, %eax
	.p2align	4, 0x90
.LBB2_52:
	leaq	1(%rax), %r12
	cmpb	$0, 1(%r15,%rax)
	movq	%r12, %rax
	jne	.LBB2_52
	jmp	.LBB2_53
.LBB2_48:
	xorl	%r12d, %r12d
.LBB2_53:
	callq	anydsl_print_flush@PLT
	movl	$2, %edi
	movq	%r15, %rsi
	movq	%r12, %rdx
	callq	write@PLT
	leaq	_73298(%rip), %rsi
	movl	$1, %edx
	movl	$2, %edi
	callq	write@PLT
	callq	abort@PLT
.LBB2_54:
	movl	%ebp, %edi
	callq	anydsl_destroy_stream@PLT
	xorl	%esi, %esi
	testl	%eax, %eax
	setne	%sil
	leaq	_73187(%rip), %rdi
	callq	expect@PLT
	xorl	%edi, %edi
	movq	48(%rsp), %rsi
	callq	anydsl_destroy_event@PLT
	movl	$2, %edi
	movq	%r13, %rsi
	callq	anydsl_destroy_event@PLT
	movl	$2, %edi
	movq	8(%rsp), %rsi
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
	addq	$168, %rsp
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

	.type	_74139,@object
	.section	.rodata,"a",@progbits
	.p2align	4, 0x0
_74139:
	.asciz	"before the mistake\n"
	.size	_74139, 20

	.type	_74152,@object
	.p2align	4, 0x0
_74152:
	.asciz	"after the mistake\n"
	.size	_74152, 19

	.type	_73581,@object
	.p2align	4, 0x0
_73581:
	.asciz	"there is one host"
	.size	_73581, 18

	.type	_72881,@object
	.p2align	4, 0x0
_72881:
	.asciz	"a held event is not done"
	.size	_72881, 25

	.type	_72908,@object
	.p2align	4, 0x0
_72908:
	.asciz	"a stream that waits times out"
	.size	_72908, 30

	.type	_72927,@object
	.p2align	4, 0x0
_72927:
	.asciz	"there is no time yet"
	.size	_72927, 21

	.type	_72945,@object
	.p2align	4, 0x0
_72945:
	.asciz	"nothing has arrived"
	.size	_72945, 20

	.type	_72982,@object
	.p2align	4, 0x0
_72982:
	.asciz	"the event is done"
	.size	_72982, 18

	.type	_73038,@object
	.p2align	4, 0x0
_73038:
	.asciz	"the numbers have arrived"
	.size	_73038, 25

	.type	_73069,@object
	.p2align	4, 0x0
_73069:
	.asciz	"both units agree"
	.size	_73069, 17

	.type	_73085,@object
	.p2align	4, 0x0
_73085:
	.asciz	"devices share a timeline"
	.size	_73085, 25

	.type	_73140,@object
	.p2align	4, 0x0
_73140:
	.asciz	"a block takes time"
	.size	_73140, 19

	.type	_73161,@object
	.p2align	4, 0x0
_73161:
	.asciz	"the timed block ran once"
	.size	_73161, 25

	.type	_73187,@object
	.p2align	4, 0x0
_73187:
	.asciz	"a destroyed stream is gone"
	.size	_73187, 27

	.type	_73966,@object
	.p2align	4, 0x0
_73966:
	.asciz	"the host's clock times its code"
	.size	_73966, 32

	.type	.L__unnamed_2,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__unnamed_2:
	.asciz	"lambda_72814"
	.size	.L__unnamed_2, 13

	.type	.L__unnamed_3,@object
.L__unnamed_3:
	.asciz	"lambda_73097"
	.size	.L__unnamed_3, 13

	.type	.L__unnamed_1,@object
.L__unnamed_1:
	.asciz	"program.cl"
	.size	.L__unnamed_1, 11

	.type	_73298,@object
	.section	.rodata,"a",@progbits
_73298:
	.asciz	"\n"
	.size	_73298, 2

	.section	".note.GNU-stack","",@progbits
