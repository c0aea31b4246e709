target triple = "amdgcn-amd-amdhsa"

; y = a * x + y, for the first n elements.
define amdgpu_kernel void @saxpy(ptr addrspace(1) %x, ptr addrspace(1) %y, float %a, i32 %n) #0
    !reqd_work_group_size !0 {
entry:
  %i = call i32 @global_id()
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %px = getelementptr float, ptr addrspace(1) %x, i32 %i
  %py = getelementptr float, ptr addrspace(1) %y, i32 %i
  %vx = load float, ptr addrspace(1) %px
  %vy = load float, ptr addrspace(1) %py
  %sum = call float @llvm.fmuladd.f32(float %a, float %vx, float %vy)
  store float %sum, ptr addrspace(1) %py
  br label %done
done:
  ret void
}

; Euclid's algorithm: a loop that each lane leaves on a trip of its own.
define amdgpu_kernel void @gcd(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out) #0
    !reqd_work_group_size !0 {
entry:
  %i = call i32 @global_id()
  %pa = getelementptr i32, ptr addrspace(1) %a, i32 %i
  %pb = getelementptr i32, ptr addrspace(1) %b, i32 %i
  %a0 = load i32, ptr addrspace(1) %pa
  %b0 = load i32, ptr addrspace(1) %pb
  br label %test
test:
  %x = phi i32 [ %a0, %entry ], [ %y, %step ]
  %y = phi i32 [ %b0, %entry ], [ %rest, %step ]
  %finished = icmp eq i32 %y, 0
  br i1 %finished, label %done, label %step
step:
  %rest = urem i32 %x, %y
  br label %test
done:
  %po = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %x, ptr addrspace(1) %po
  ret void
}

@partial = internal addrspace(3) global [256 x i32] poison, align 4

; Each workgroup sums its elements in LDS, and adds the result to the total.
define amdgpu_kernel void @sum(ptr addrspace(1) %x, ptr addrspace(1) %total) #0
    !reqd_work_group_size !0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %i = call i32 @global_id()
  %px = getelementptr i32, ptr addrspace(1) %x, i32 %i
  %value = load i32, ptr addrspace(1) %px
  %mine = getelementptr i32, ptr addrspace(3) @partial, i32 %t
  store i32 %value, ptr addrspace(3) %mine
  br label %halve
halve:
  %width = phi i32 [ 128, %entry ], [ %half, %next ]
  call void @barrier()
  %takes_part = icmp ult i32 %t, %width
  br i1 %takes_part, label %add, label %next
add:
  %other = getelementptr i32, ptr addrspace(3) %mine, i32 %width
  %left = load i32, ptr addrspace(3) %mine
  %right = load i32, ptr addrspace(3) %other
  %both = add i32 %left, %right
  store i32 %both, ptr addrspace(3) %mine
  br label %next
next:
  %half = lshr i32 %width, 1
  %more = icmp ne i32 %half, 0
  br i1 %more, label %halve, label %last
last:
  %is_first = icmp eq i32 %t, 0
  br i1 %is_first, label %publish, label %done
publish:
  %result = load i32, ptr addrspace(3) %mine
  %old = atomicrmw add ptr addrspace(1) %total, i32 %result syncscope("agent") monotonic
  br label %done
done:
  ret void
}

; c = a * b for square matrices of 64 rows. Each work-item makes four elements of a row.
define amdgpu_kernel void @matmul(ptr addrspace(1) noalias %a, ptr addrspace(1) noalias %b,
                                  ptr addrspace(1) noalias %c) #0
    !reqd_work_group_size !0 {
entry:
  %i = call i32 @global_id()
  %row = lshr i32 %i, 4
  %quad = and i32 %i, 15
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %following, %loop ]
  %sums = phi <4 x float> [ zeroinitializer, %entry ], [ %more_sums, %loop ]
  %pa = getelementptr [64 x float], ptr addrspace(1) %a, i32 %row, i32 %k
  %pb = getelementptr [16 x <4 x float>], ptr addrspace(1) %b, i32 %k, i32 %quad
  %one = load float, ptr addrspace(1) %pa
  %four = load <4 x float>, ptr addrspace(1) %pb
  %first = insertelement <4 x float> poison, float %one, i32 0
  %all = shufflevector <4 x float> %first, <4 x float> poison, <4 x i32> zeroinitializer
  %more_sums = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %all, <4 x float> %four, <4 x float> %sums)
  %following = add i32 %k, 1
  %again = icmp ult i32 %following, 64
  br i1 %again, label %loop, label %done
done:
  %pc = getelementptr <4 x float>, ptr addrspace(1) %c, i32 %i
  store <4 x float> %more_sums, ptr addrspace(1) %pc
  ret void
}

define internal i32 @global_id() {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %id = or disjoint i32 %first, %item
  ret i32 %id
}

define internal void @barrier() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" }
!0 = !{i32 256, i32 1, i32 1}
