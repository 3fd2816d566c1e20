// Stream capture with its rules, and graphs built by hand.
// test-once
#include "check.h"

__global__ void append(int *digits, int digit) {
  *digits = *digits * 10 + digit;
}

static int *digits;
static cudaStream_t origin, branch;
static cudaEvent_t forked, joined;

static int launch(cudaGraphExec_t exec) {
  *digits = 0;
  CHECK_OK(cudaGraphLaunch(exec, origin));
  CHECK_OK(cudaStreamSynchronize(origin));
  return *digits;
}

static cudaError_t capture_fork(int digit, bool join, cudaGraph_t *graph) {
  CHECK_OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, origin>>>(digits, 1);
  CHECK_OK(cudaEventRecord(forked, origin));
  CHECK_OK(cudaStreamWaitEvent(branch, forked));
  append<<<1, 1, 0, branch>>>(digits, digit);
  CHECK_OK(cudaLaunchHostFunc(branch, [](void *) { *digits = *digits * 10 + 3; }, nullptr));
  CHECK_OK(cudaEventRecord(joined, branch));
  if (join) CHECK_OK(cudaStreamWaitEvent(origin, joined));
  append<<<1, 1, 0, origin>>>(digits, 4);
  return cudaStreamEndCapture(origin, graph);
}

static void capture() {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  size_t count;
  *digits = 0;
  CHECK_OK(capture_fork(2, true, &graph));
  CHECK_OK(cudaDeviceSynchronize());
  CHECK_EQ(*digits, 0);
  CHECK_OK(cudaGraphGetNodes(graph, nullptr, &count));
  CHECK_EQ(count, 4u);
  CHECK_OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  CHECK_OK(cudaGraphDestroy(graph));
  CHECK_EQ(launch(exec), 1234);
  CHECK_EQ(launch(exec), 1234);

  cudaGraphExecUpdateResultInfo info;
  CHECK_OK(capture_fork(9, true, &graph));
  CHECK_OK(cudaGraphExecUpdate(exec, graph, &info));
  CHECK_EQ(launch(exec), 1934);
  CHECK_OK(cudaGraphCreate(&graph, 0));
  CHECK_EQ(cudaGraphExecUpdate(exec, graph, &info), cudaErrorGraphExecUpdateFailure);
  CHECK_EQ(info.result, cudaGraphExecUpdateErrorTopologyChanged);
  CHECK_OK(cudaGraphExecDestroy(exec));
  CHECK_EQ(cudaGraphLaunch(exec, origin), cudaErrorInvalidValue);
  CHECK_EQ(capture_fork(2, false, &graph), cudaErrorStreamCaptureUnjoined);
}

template <class Call> static void expect_spoiled(cudaError_t error, Call call) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  CHECK_OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  CHECK_EQ(call(), error);
  CHECK_OK(cudaStreamIsCapturing(origin, &status));
  CHECK_EQ(status, cudaStreamCaptureStatusInvalidated);
  CHECK_EQ(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureInvalidated);
  CHECK(graph == nullptr);
}

static void rules() {
  void *memory;
  CHECK_EQ(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  expect_spoiled(cudaErrorStreamCaptureUnsupported, [] { return cudaStreamSynchronize(origin); });
  expect_spoiled(cudaErrorStreamCaptureUnsupported, [&] { return cudaMalloc(&memory, 4); });
  expect_spoiled(cudaErrorStreamCaptureImplicit, [] { return cudaMemset(digits, 0, 4); });
  CHECK_OK(cudaEventRecord(joined, branch));
  expect_spoiled(cudaErrorStreamCaptureIsolation, [] { return cudaStreamWaitEvent(origin, joined); });
}

static void allocations() {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  size_t before, after, total;
  int *scratch, source = 0;
  CHECK_OK(cudaMemGetInfo(&before, &total));
  CHECK_OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  CHECK_OK(cudaMallocAsync(&scratch, 1 << 20, origin));
  CHECK_OK(cudaMemcpyAsync(scratch, &source, 4, cudaMemcpyHostToDevice, origin));
  append<<<1, 1, 0, origin>>>(scratch, 5);
  CHECK_OK(cudaMemcpyAsync(digits, scratch, 4, cudaMemcpyDefault, origin));
  CHECK_OK(cudaFreeAsync(scratch, origin));
  CHECK_OK(cudaStreamEndCapture(origin, &graph));
  CHECK_OK(cudaGraphInstantiate(&exec, graph));
  CHECK_OK(cudaGraphDestroy(graph));
  for (source = 1; source < 4; source++) CHECK_EQ(launch(exec), source * 10 + 5);
  CHECK_OK(cudaGraphExecDestroy(exec));
  CHECK_OK(cudaMemGetInfo(&after, &total));
  CHECK_EQ(after, before);
}

static void by_hand() {
  cudaGraph_t graph, child;
  cudaGraphNode_t last, middle, fill, inner;
  cudaGraphExec_t exec;
  int digit = 3;
  void *arguments[] = {&digits, &digit};
  cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, arguments}, read_back;
  cudaMemsetParams one = {digits, 0, 1, 4, 1, 1};
  CHECK_OK(cudaGraphCreate(&graph, 0));
  CHECK_OK(cudaGraphCreate(&child, 0));
  CHECK_OK(cudaGraphAddKernelNode(&last, graph, nullptr, 0, &kernel));
  digit = 2;
  CHECK_OK(cudaGraphAddKernelNode(&inner, child, nullptr, 0, &kernel));
  CHECK_OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &one));
  CHECK_EQ(cudaGraphAddEmptyNode(&middle, graph, &inner, 1), cudaErrorInvalidValue);
  CHECK_OK(cudaGraphAddChildGraphNode(&middle, graph, &fill, 1, child));
  CHECK_OK(cudaGraphAddDependencies(graph, &middle, &last, 1));
  CHECK_OK(cudaGraphInstantiate(&exec, graph));
  CHECK_EQ(launch(exec), 123);

  digit = 8;
  CHECK_OK(cudaGraphExecKernelNodeSetParams(exec, last, &kernel));
  CHECK_EQ(launch(exec), 128);
  CHECK_OK(cudaGraphKernelNodeGetParams(last, &read_back));
  CHECK(read_back.func == (void *)append && *(int *)read_back.kernelParams[1] == 3);
  CHECK_OK(cudaGraphAddDependencies(graph, &last, &fill, 1));
  CHECK_EQ(cudaGraphInstantiate(&exec, graph), cudaErrorInvalidValue);
  CHECK_OK(cudaGraphDestroyNode(middle));
  CHECK_OK(cudaGraphInstantiate(&exec, graph));
  CHECK_EQ(launch(exec), 1);
}

int main() {
  CHECK_OK(cudaMallocManaged(&digits, 4));
  CHECK_OK(cudaStreamCreate(&origin));
  CHECK_OK(cudaStreamCreate(&branch));
  CHECK_OK(cudaEventCreate(&forked));
  CHECK_OK(cudaEventCreate(&joined));
  capture();
  rules();
  allocations();
  by_hand();
  return check_result();
}
