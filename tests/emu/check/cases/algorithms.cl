// Whole algorithms, with the slips that people make in them. ../case_file.hpp explains the format.
#define ID get_global_id(0)
#define X get_local_id(0)
#define Y get_local_id(1)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
typedef struct { float x, y; int alive; } Particle;
typedef float4 Colour;
typedef struct { short key; double weight; } Entry;
__attribute__((noinline)) void put(local int* cells, int at, int value) { cells[at] = value; }
__attribute__((noinline)) Entry entry_of(int key) { Entry e; e.key = key; e.weight = key * 0.5; return e; }
=== A tile is refilled while others still read it | local=16,16 global=32,32 args=buf:f32:1024:iota args=buf:f32:1024 | lds-race | 'tile'
 kernel void test(global const float* a, global float* c) {
   local float tile[16][16];
   float sum = 0;
   for (int t = 0; t < get_global_size(0); t += 16) {
     tile[Y][X] = a[get_global_id(1) * 32 + t + X]; <<
     SYNC;
     for (int k = 0; k < 16; ++k) sum += tile[k][X]; <<
+    SYNC;
   }
   c[get_global_id(1) * 32 + ID] = sum;
 }
=== A scan in place | local=128 args=buf:i32:128:iota args=local:512 | lds-race | 'work'
 kernel void test(global int* data, local int* work) {
   work[X] = data[ID];
   for (int step = 1; step < get_local_size(0); step *= 2) {
     SYNC;
     int left = X >= step ? work[X - step] : 0; <<
+    SYNC;
     work[X] += left; <<
   }
   data[ID] = work[X];
 }
=== A stencil in place, with a barrier that cannot order workgroups | global=128 args=buf:f32:129:iota args=buf:f32:129 | global-race | 'field'
 kernel void test(global float* field, global float* next) {
   float right = field[ID + 1]; <<
   barrier(CLK_GLOBAL_MEM_FENCE);
-  field[ID] = right; <<
+  next[ID] = right;
 }
=== Bytes and shorts of one dword belong to different waves | local=256 args=buf:u8:256 args=buf:u16:256 | global-race | 'bytes'
 kernel void test(global uchar* bytes, global ushort* shorts) {
   local uchar marks[256];
   int across = X % 64 * 4 + X / 64;
   marks[across] = X;
   shorts[across] = marks[across];
-  bytes[across / 2] = X; <<
+  bytes[across] = X;
 }
=== All raise one flag | local=128 global=512 args=buf:i32:1 args=buf:i32:512:iota | global-race | 'found'
 kernel void test(global int* found, global const int* data) {
-  if (data[ID] % 100 == 7) *found = ID; <<
+  if (data[ID] % 100 == 7) *found = 1;
 }
=== Compaction through a counter that is cleared too late | local=128 global=256 args=buf:i32:256 | lds-race | 'count'
 kernel void test(global int* out) {
   local int count, kept[128];
   if (X == 0) count = 0;
+  SYNC;
   if (X % 3 == 0) kept[atomic_inc(&count) % 128] = X;
   SYNC;
   if (X < 43) out[ID] = kept[X];
 }
=== A queue whose slots come from an atomic | local=128 global=512 args=buf:i32:1 args=buf:i32:512 | global-race | 'last'
 kernel void test(global int* last, global int* queue) {
   queue[atomic_inc(last) % 511] = 1;
-  if (ID == 0) *last = 0;
 }
=== Bins that were never cleared | local=128 args=buf:u32:32 | lds-uninitialized | 'bins'
 kernel void test(global uint* out) {
   local uint bins[32];
-  if (X < 16) bins[X] = 0;
+  if (X < 32) bins[X] = 0;
   SYNC;
   atomic_inc(&bins[X % 32]);
   SYNC;
   if (X < 32) out[X] = bins[X];
 }
=== A maximum over a ragged last workgroup | local=128 args=buf:f32:128:iota args=i32:100 | lds-uninitialized | 'best'
 kernel void test(global float* data, int count) {
   local float best[128];
   if (ID < count) best[X] = data[ID];
+  else best[X] = -INFINITY;
   for (int step = 64; step > 0; step /= 2) {
     SYNC;
     if (X < step) best[X] = fmax(best[X], best[X + step]);
   }
   if (X == 0) data[0] = best[0];
 }
=== A field that was never set decides a branch | args=buf:f32:64 args=i32:1 | lds-uninitialized | this branch
 kernel void test(global float* out, int turn) {
   local Particle swarm[64];
   swarm[X].x = swarm[X].y = ID;
   if (X != 9) swarm[X].alive = X % 2;
+  else swarm[X].alive = 0;
   SYNC;
   Particle other = swarm[(X + turn) % 64];
   if (other.alive) out[ID] = other.x + other.y;
 }
=== An index that was never set | args=buf:i32:64 args=i32:63 | lds-uninitialized | the address
 kernel void test(global int* out, int count) {
   local uchar order[64];
-  if (X < count) order[X] = 63 - X;
+  if (X <= count) order[X] = 63 - X;
   SYNC;
   out[order[63 - X] % 64] = 1;
 }
=== A local argument that is too small | local=128 args=buf:i32:128 args=local:508 | lds-out-of-range | 'cells'
 kernel void test(global int* out, local int* cells) {
+  if (X < 127)
   put(cells, X, 1);
   SYNC;
   out[ID] = cells[0];
 }
=== The element before a local array | args=buf:i32:64 args=i32:1 | lds-out-of-range | 'row'
 kernel void test(global int* out, int back) {
   local int row[64];
   row[X] = ID;
   SYNC;
-  out[ID] = row[(int)X - back]; <<
+  out[ID] = row[max((int)X - back, 0)];
 }
=== The last vector overhangs its buffer | args=buf:f32:255 args=buf:f32:64 | global-out-of-range | 'in'
 kernel void test(global const float* in, global float* out) {
+  if (ID < 63)
   out[ID] = dot(vload4(ID, in), (float4)(1, 2, 3, 4));
 }
=== A constant table is read past its end | args=buf:i32:64 args=buf:i32:3 args=i32:3 | global-out-of-range | 'table'
 kernel void test(global int* out, constant int* table, int count) {
-  for (int i = 0; i <= count; ++i) out[ID] += table[i];
+  for (int i = 0; i < count; ++i) out[ID] += table[i];
 }
=== Far past a private array | args=buf:i32:64 args=i32:5000 | private-out-of-range
 kernel void test(global int* out, int far) {
   int cells[80];
   for (int i = 0; i < 80; ++i) cells[i] = i * ID;
-  cells[far + ID] = 1; <<
+  cells[(far + ID) % 80] = 1;
   out[ID] = cells[ID];
 }
=== Structures pass through calls, unions and bytes | args=buf:u8:1024 args=buf:u8:1024 args=buf:i32:64
 kernel void test(global Entry* entries, global uchar* raw, global int* out) {
   Entry own[3];
   for (int i = 0; i < 3; ++i) own[i] = entry_of(ID + i);
   entries[ID] = own[ID % 3];
   *(global Entry*)(raw + 16 * ID) = own[(ID + 1) % 3];
   union { uint word; uchar bytes[4]; } parts;
   parts.bytes[1] = ID;
   out[ID] = parts.word >> 8 & 0xff;
 }
=== A structure is copied byte by byte | args=buf:u8:1024
 kernel void test(global Entry* entries) {
   local Entry staged[64];
   staged[X].key = ID;
   staged[X].weight = 1;
   SYNC;
   for (int i = 0; i < sizeof(Entry); ++i) ((global uchar*)&entries[ID])[i] = ((local uchar*)&staged[63 - X])[i];
 }
=== Vectors of three pass through LDS | args=buf:f32:256 args=buf:f32:192 args=buf:u8:256
 kernel void test(global float3* padded, global float* packed, global uchar3* colours) {
   local float3 points[64];
   local uchar3 shades[64];
   points[X].x = ID, points[X].y = 1, points[X].z = 2;
   shades[X].x = ID, shades[X].y = 1, shades[X].z = 2;
   SYNC;
   padded[ID] = normalize(points[63 - X]);
   vstore3(cross(points[X], points[63 - X]), ID, packed);
   colours[ID] = shades[63 - X] + shades[X];
 }
=== A variable that is set only where it is used | args=buf:i32:64:iota args=i32:5
 kernel void test(global int* data, int limit) {
   int where;
   bool found = false;
   for (int i = 0; i < limit; ++i) {
     if (data[ID] % 9 == i) where = i, found = true;
   }
   if (found && where > 1) data[ID] = where;
 }
=== Copies for the whole workgroup | local=128 global=256 args=buf:f32:256:iota args=buf:f32:256 | unwaited-copy | is read before
 kernel void test(global const float* in, global float* out) {
   local float stage[128];
   event_t done = async_work_group_copy(stage, in + 128 * get_group_id(0), 128, 0);
+  wait_group_events(1, &done);
   out[ID] = stage[127 - X];
 }
=== A cast in LDS | args=buf:f32:256 args=i32:2 | misaligned | vload4
 kernel void test(global float4* out, int shift) {
   local float row[272] __attribute__((aligned(16)));
   for (int i = X; i < 272; i += 64) row[i] = i;
   SYNC;
-  out[ID] = *(local float4*)(row + 4 * X + shift);
+  out[ID] = vload4(X, row + shift);
 }
=== A cast of bytes to a number | args=buf:u8:260 args=buf:u32:64 | misaligned | 'bytes'
 kernel void test(global uchar* bytes, global uint* out) {
-  out[ID] = *(global uint*)(bytes + 4 * ID + 1);
+  out[ID] = as_uint(vload4(ID, bytes + 1));
 }
=== A cast of which half is used | args=buf:f32:2048 args=buf:f32:64 | misaligned | vload16
 kernel void test(global float* p, global float* out) {
-  float16 v = *(global float16*)(p + 17);
+  float16 v = vload16(0, p + 17);
   out[ID] = v.s0 + v.s3 + v.s7;
 }
=== A cast of which one element is used | args=buf:f32:2048 args=buf:f32:64 | misaligned | vload4
 kernel void test(global float* p, global float* out) {
-  float4 v = *(global float4*)(p + 4 * ID + 1);
+  float4 v = vload4(ID, p + 1);
   out[ID] = v.y;
 }
=== A cast in a copy | args=buf:f32:2048 args=buf:f32:2048 | misaligned | vload16
 kernel void test(global float* p, global float* out) {
-  *(global float16*)(out + 16 * ID) = *(global float16*)(p + 17);
+  vstore16(vload16(0, p + 17), ID, out);
 }
=== A barrier in one arm of a branch | local=128 args=buf:i32:128:iota | barrier-divergence
 kernel void test(global int* data) {
   if (data[ID] % 2 == 0) {
     data[ID] = 5;
-    SYNC;
   }
   data[ID] *= 3;
   SYNC;
 }
=== A member that was never set is copied | args=buf:f32:192 | lds-uninitialized | byte 764 of 'swarm'
 kernel void test(global Particle* out) {
   local Particle swarm[64];
   swarm[X].x = swarm[X].y = X;
+  swarm[X].alive = 1;
   SYNC;
   out[ID] = swarm[63 - X];
 }
=== A structure that was never set is copied | args=buf:f64:128 args=i32:60 | lds-uninitialized | 'entries'
 kernel void test(global Entry* out, int count) {
   local Entry entries[64];
-  if (X < count)
   entries[X].key = entries[X].weight = X;
   SYNC;
   out[ID] = entries[63 - X];
 }
=== Part of a vector with a typedef | args=buf:f32:256 args=i32:255 | lds-uninitialized | byte 1020 of 'row'
 kernel void test(global Colour* out, int count) {
   local Colour row[64];
+  ++count;
   for (int i = X; i < count; i += 64) ((local float*)row)[i] = i;
   SYNC;
   out[ID] = row[63 - X];
 }
=== Padding goes into a buffer of numbers | args=buf:i32:256
 kernel void test(global int* heap) {
   local Entry entries[64];
   entries[X].key = entries[X].weight = X;
   SYNC;
   ((global Entry*)heap)[ID] = entries[63 - X];
 }
=== A cast that only one lane gets wrong | args=buf:f32:1024 args=buf:f32:512 | misaligned | lane 40
 kernel void test(global float* p, global float8* out) {
-  out[ID] = *(global float8*)(p + 8 * ID + (ID == 40 ? 4 : 0)); <<
+  out[ID] = vload8(ID, p + (ID == 40 ? 4 : 0));
 }
=== A cast of bytes that are only stored | args=buf:u8:260 args=buf:u8:256 | misaligned | use vload4
 kernel void test(global uchar* p, global uchar4* out) {
-  uchar4 pixel = *(global uchar4*)(p + 4 * ID + 1);
+  uchar4 pixel = vload4(ID, p + 1);
   out[ID] = pixel;
 }
