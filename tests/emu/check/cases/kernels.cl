// ../case_file.hpp explains the format.
#define ID get_global_id(0)
#define LOCAL_ID get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
typedef struct { char tag; int number; } Small;
typedef struct { char tag; float8 numbers; } Large;
=== A reduction that lacks a barrier | local=256 global=512 args=buf:i32:2 | lds-race | of 'sums'
 kernel void test(global int* out) {
   local int sums[256];
   sums[LOCAL_ID] = ID;
   SYNC;
   for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
     if (LOCAL_ID < step) sums[LOCAL_ID] += sums[LOCAL_ID + step]; <<
+    SYNC;
   }
   if (LOCAL_ID == 0) out[get_group_id(0)] = sums[0];
 }
=== A sum without an atomic | global=128 args=buf:i32:1 | global-race | 'total'
 kernel void test(global int* total) {
-  *total += ID; <<
+  atomic_add(total, ID);
 }
=== A histogram that is read too early | local=128 args=buf:i32:128 | lds-race | atomic
 kernel void test(global int* out) {
   local int bins[128];
   bins[LOCAL_ID] = 0;
   SYNC;
   atomic_inc(&bins[ID * 7 % 128]); <<
+  SYNC;
   out[ID] = bins[LOCAL_ID]; <<
 }
=== The last workgroup sums what all have stored | local=128 global=1024 args=buf:i32:9 args=buf:i32:1 | global-race
 kernel void test(global int* parts, global int* done) {
   local int is_last;
   if (LOCAL_ID == 100) parts[get_group_id(0)] = ID; <<
+  SYNC;
   if (LOCAL_ID == 0) is_last = atomic_inc(done) == get_num_groups(0) - 1;
   SYNC;
   if (is_last && LOCAL_ID >= 64 && LOCAL_ID < 72) atomic_add(&parts[8], parts[LOCAL_ID - 64]); <<
 }
=== A lock | local=128 global=512 args=buf:i32:1 args=buf:i32:1
 kernel void test(global int* lock, global volatile int* count) {
   if (LOCAL_ID % 64 != 0) return;
   while (atomic_cmpxchg(lock, 0, 1) != 0) {}
   *count += 1;
   mem_fence(CLK_GLOBAL_MEM_FENCE);
   atomic_xchg(lock, 0);
 }
=== A flag in LDS | local=128 args=buf:i32:1
 kernel void test(global int* out) {
   local int flag, data;
   if (LOCAL_ID == 0) flag = 0;
   SYNC;
   if (LOCAL_ID == 64) {
     data = ID;
     mem_fence(CLK_LOCAL_MEM_FENCE);
     atomic_xchg(&flag, 1);
   }
   if (LOCAL_ID == 0) {
     while (atomic_or(&flag, 0) == 0) {}
     mem_fence(CLK_LOCAL_MEM_FENCE);
     *out = data;
   }
 }
=== Atomic loads and stores | global=128 args=buf:i32:1 args=buf:i32:128 on=gfx701,gfx803,gfx900
 kernel void test(global int* flag, global int* data) {
 #if __OPENCL_C_VERSION__ >= 200
   if (get_group_id(0) == 1) {
     data[ID] = ID;
     atomic_store((global atomic_int*)flag, 1);
   } else {
     while (atomic_load((global atomic_int*)flag) == 0) {}
     data[ID] = data[ID + 64];
   }
 #endif
 }
=== A loop of compare-and-swap | global=256 args=buf:i32:1
 kernel void test(global int* sum) {
   for (int seen = *sum, old = ~seen; seen != old;) {
     old = seen;
     seen = atomic_cmpxchg(sum, old, as_int(as_float(old) + 1));
   }
 }
=== Past a local array | args=buf:i32:64 args=i32:1 | lds-out-of-range | index 64 of 'row', which has 64
 kernel void test(global int* out, int shift) {
   local int row[64];
   row[LOCAL_ID] = ID;
   SYNC;
-  int next = row[LOCAL_ID + shift]; <<
+  int next = row[(LOCAL_ID + shift) % 64];
   out[ID] = next;
 }
=== Past a buffer | args=buf:u8:63 | global-out-of-range | 'out'
 kernel void test(global uchar* out) {
+  if (ID < 63)
   out[ID] = 1; <<
 }
=== Part of a local array was never written | args=buf:f32:256 | lds-uninitialized | byte 1020 of 'cells'
 kernel void test(global float4* out) {
   local float4 cells[64];
-  for (int i = 0; i < 3; ++i) ((local float*)cells)[4 * LOCAL_ID + i] = i;
+  for (int i = 0; i < 4; ++i) ((local float*)cells)[4 * LOCAL_ID + i] = i;
   SYNC;
   float4 cell = cells[63 - LOCAL_ID];
   out[ID] = cell;
 }
=== Part of a private array was never written | args=buf:i32:64 args=i32:39 | register-uninitialized
 kernel void test(global int* out, int count) {
   int squares[40];
-  for (int i = 0; i < count; ++i) squares[i] = i * i;
+  for (int i = 0; i <= count; ++i) squares[i] = i * i;
   out[ID] = squares[ID % 40];
 }
=== Padding is copied | local=128 args=buf:i32:256 args=buf:i32:2048 args=buf:i32:2048 args=buf:f32:512
 kernel void test(global Small* small, global Large* large, global Large* copy, global float3* points) {
   local Small smalls[128];
   local Large larges[128];
   Small own;
   own.tag = 1;
   own.number = ID;
   smalls[LOCAL_ID] = own;
   larges[LOCAL_ID].tag = 2;
   larges[LOCAL_ID].numbers = ID;
   SYNC;
   small[ID] = smalls[127 - LOCAL_ID];
   large[ID] = larges[127 - LOCAL_ID];
   SYNC;
   copy[ID] = large[127 - ID];
   points[ID] = (float3)(small[127 - ID].tag, copy[ID].tag, 3) * 2;
 }
=== A halo that is loaded and not used | args=buf:i32:64 args=i32:60
 kernel void test(global int* out, int count) {
   local int row[65];
   if (LOCAL_ID < count) row[LOCAL_ID] = ID;
   SYNC;
   int next = row[LOCAL_ID + 1];
   out[ID] = select(0, next * 3, LOCAL_ID + 1 < count);
 }
=== Divergent loops, calls, and narrow and wide numbers | local=100 global=200 args=buf:u8:800:iota args=buf:f64:200
 kernel void test(global uchar* bytes, global double* out) {
   ulong state = ID;
   bool found = false;
   for (int i = 0; i < ID % 7 && !found; ++i) {
     state = state * 6364136223846793005 + bytes[4 * ID + i % 4];
     if (state % 3 == 0) continue;
     found = (ushort)state > 40000;
   }
   short2 pair = (short2)(state, found) * (short2)(3, 5);
   vstore3((uchar3)(pair.x, pair.y, 1), 0, bytes + 4 * ID);
   out[ID] = sin((float)pair.x) / (1.0 + state);
 }
=== A cast to float16 | args=buf:f32:2048 args=buf:f32:1024 | misaligned | use vload16
 kernel void test(global float* p, global float16* out) {
-  float16 v = *(global float16*)(p + 16 * ID + 17); <<
+  float16 v = vload16(ID, p + 17);
   out[ID] = v;
 }
=== The same at one address for all | args=buf:f32:2048 args=buf:f32:1024 | misaligned | not aligned to 64 bytes
 kernel void test(global float* p, global float16* out) {
-  float16 v = *(global float16*)(p + 17); <<
+  float16 v = *(global float16*)(p + 16);
   out[ID] = v;
 }
=== A cast that is aligned to each piece, but not to the vector | args=buf:f32:2048 | misaligned | use vstore8
 kernel void test(global float* p) {
-  *(global float8*)(p + 8 * ID + 4) = (float8)(ID); <<
+  *(global float8*)(p + 8 * ID + 8) = (float8)(ID);
 }
=== Parts of neighbouring vectors | args=buf:f32:2048 args=buf:f32:64
 kernel void test(global float4* p, global float* out) {
   out[ID] = p[ID].w + p[ID + 1].x + ((global float8*)p)[ID].s3 + ((global float8*)p)[ID].s4;
 }
=== Work-items return before a barrier | local=128 args=buf:i32:128 | barrier-divergence:note | ended without reaching
 kernel void test(global int* out) {
-  if (ID >= 64) return;
   SYNC;
   out[ID] = 1;
 }
=== A barrier in a divergent loop | local=128 args=buf:i32:128 | barrier-divergence | different barriers
 kernel void test(global int* out) {
-  for (int i = 0; i < 1 + LOCAL_ID / 64; ++i) {
+  for (int i = 0; i < get_local_size(0) / 64; ++i) {
     out[ID] += i;
     SYNC; <<
   }
-  if (LOCAL_ID < 64) out[ID] *= 3;
   SYNC; <<
 }
=== Only the work-item that made a total reads it | local=256 args=buf:u32:256:iota args=u32:4
 kernel void test(global uint* data, uint bias) {
   local uint sums[256];
   const uint item = LOCAL_ID;
   sums[item] = data[item];
   for (uint step = 128; step > 0; step /= 2) {
     SYNC;
     if (item < step) sums[item] += sums[item + step];
   }
   if (item == 0) bias += sums[0];
   data[item] = bias;
 }
=== An unrelated atomic hides no race | local=256 args=buf:u32:512 | lds-race
 kernel void test(global uint* out) {
   local uint row[64];
   if (LOCAL_ID < 64) row[LOCAL_ID] = ID; <<
   const uint ticket = atomic_inc(&out[256 + ID]);
+  SYNC;
   out[ID] = row[LOCAL_ID % 64] + ticket; <<
 }
