#include "runtime/capture.h"

#include "runtime/api.h"

struct Capture {
  unsigned long long id;
  Graph *graph;
  GPtrArray *streams; // the first began it
  cudaStreamCaptureMode mode;
  const ThreadState *thread;
  bool invalidated;
};

struct Captures {
  GMutex lock;
  GPtrArray *active;
  atomic_uint count; // lets ordinary work skip the lock
  unsigned long long last_id;
};

struct CapturePoint {
  unsigned long long capture_id;
  GPtrArray *nodes;
};

#define LOCK_CAPTURES g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&runtime_get()->captures->lock)

Captures *captures_new(void) {
  Captures *captures = g_new0(Captures, 1);
  g_mutex_init(&captures->lock);
  captures->active = g_ptr_array_new();
  return captures;
}

static void join(Capture *capture, Stream *stream) {
  g_ptr_array_add(capture->streams, stream);
  stream->capture_tail = g_ptr_array_new();
  stream->capture = capture;
}

static void leave(Stream *stream) {
  g_ptr_array_remove(stream->capture->streams, stream);
  g_clear_pointer(&stream->capture_tail, g_ptr_array_unref);
  stream->capture = NULL;
}

// Returns the graph.
static Graph *close_capture(Capture *capture) {
  Captures *captures = runtime_get()->captures;
  Graph *graph = handles_remove(runtime_get()->handles, capture->graph, HANDLE_GRAPH);
  while (capture->streams->len) leave(capture->streams->pdata[0]);
  g_ptr_array_remove(captures->active, capture);
  captures->count--;
  g_ptr_array_unref(capture->streams);
  g_free(capture);
  return graph;
}

bool capture_owns(const Graph *graph) {
  const GPtrArray *active = runtime_get()->captures->active;
  LOCK_CAPTURES;
  for (guint i = 0; i < active->len; i++)
    if (((const Capture *)active->pdata[i])->graph == graph) return true;
  return false;
}

static cudaError_t spoil(Capture *capture, cudaError_t error) {
  capture->invalidated = true;
  return api_fail_aloud(error, NULL, "a call invalidated a stream capture");
}

cudaError_t capture_spoil(Stream *stream, cudaError_t error) {
  LOCK_CAPTURES;
  return stream->capture ? spoil(stream->capture, error) : api_fail(error);
}

static cudaError_t check_active(const Stream *stream) {
  REQUIRE(stream->capture, cudaErrorIllegalState);
  REQUIRE(!stream->capture->invalidated, cudaErrorStreamCaptureInvalidated);
  return cudaSuccess;
}

cudaError_t capture_add(Stream *stream, GraphWork work) {
  LOCK_CAPTURES;
  TRY(check_active(stream));
  GPtrArray *tail = stream->capture_tail;
  GraphNode *node = graph_add(stream->capture->graph, work, (GraphNode **)tail->pdata, tail->len);
  g_ptr_array_set_size(tail, 0);
  g_ptr_array_add(tail, node);
  return cudaSuccess;
}

CapturePoint *capture_point_new(Stream *stream) {
  LOCK_CAPTURES;
  if (!stream->capture) return NULL;
  CapturePoint *point = g_new(CapturePoint, 1);
  *point = (CapturePoint){stream->capture->id, g_ptr_array_copy(stream->capture_tail, NULL, NULL)};
  return point;
}

void capture_point_free(CapturePoint *point) {
  if (point) g_ptr_array_unref(point->nodes);
  g_free(point);
}

static void depend_on(Stream *stream, void *const *nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!g_ptr_array_find(stream->capture_tail, nodes[i], NULL)) g_ptr_array_add(stream->capture_tail, nodes[i]);
}

cudaError_t capture_wait(Stream *stream, const CapturePoint *point) {
  const GPtrArray *active = runtime_get()->captures->active;
  LOCK_CAPTURES;
  Capture *capture = NULL;
  for (guint i = 0; i < active->len; i++)
    if (((Capture *)active->pdata[i])->id == point->capture_id) capture = active->pdata[i];
  REQUIRE(capture, cudaErrorInvalidValue);
  if (stream == stream->gpu->legacy_stream) return spoil(capture, cudaErrorStreamCaptureImplicit);
  if (stream->capture && stream->capture != capture) return spoil(stream->capture, cudaErrorStreamCaptureMerge);
  if (!stream->capture) join(capture, stream);
  depend_on(stream, point->nodes->pdata, point->nodes->len);
  return cudaSuccess;
}

// A capture that the legacy stream would have to wait for.
static Capture *blocking_capture(const Stream *legacy) {
  const GPtrArray *active = runtime_get()->captures->active;
  for (guint i = 0; legacy == legacy->gpu->legacy_stream && i < active->len; i++) {
    Capture *capture = active->pdata[i];
    for (guint j = 0; j < capture->streams->len; j++) {
      const Stream *stream = capture->streams->pdata[j];
      if (stream->gpu == legacy->gpu && stream_is_blocking(stream)) return capture;
    }
  }
  return NULL;
}

cudaError_t capture_check_stream(Stream *stream) {
  if (!runtime_get()->captures->count) return cudaSuccess;
  LOCK_CAPTURES;
  if (stream->capture) return spoil(stream->capture, cudaErrorStreamCaptureUnsupported);
  Capture *capture = blocking_capture(stream);
  return capture ? spoil(capture, cudaErrorStreamCaptureImplicit) : cudaSuccess;
}

cudaError_t capture_check_unsafe_call(void) {
  const Captures *captures = runtime_get()->captures;
  const ThreadState *thread = runtime_thread();
  if (!captures->count || thread->capture_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  LOCK_CAPTURES;
  for (guint i = 0; i < captures->active->len; i++) {
    Capture *capture = captures->active->pdata[i];
    const bool both_global = capture->mode == cudaStreamCaptureModeGlobal && thread->capture_mode == capture->mode;
    if (capture->thread == thread ? capture->mode != cudaStreamCaptureModeRelaxed : both_global)
      return spoil(capture, cudaErrorStreamCaptureUnsupported);
  }
  return cudaSuccess;
}

void capture_forget_stream(Stream *stream) {
  LOCK_CAPTURES;
  if (stream->capture && stream->capture->streams->pdata[0] == stream) graph_free(close_capture(stream->capture));
  if (stream->capture) leave(stream);
}

API(StreamBeginCapture)(cudaStream_t stream, cudaStreamCaptureMode mode) {
  Captures *captures = runtime_get()->captures;
  Stream *found = NULL;
  TRY(api_stream(stream, &found));
  REQUIRE((unsigned)mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  if (found == found->gpu->legacy_stream)
    return api_fail_aloud(cudaErrorStreamCaptureUnsupported, NULL, "the legacy default stream cannot be captured");
  LOCK_CAPTURES;
  REQUIRE(!found->capture, cudaErrorIllegalState);
  Capture *capture = g_new(Capture, 1);
  *capture = (Capture){++captures->last_id, graph_new(), g_ptr_array_new(), mode, runtime_thread(), false};
  handles_add(runtime_get()->handles, capture->graph, HANDLE_GRAPH);
  g_ptr_array_add(captures->active, capture);
  captures->count++;
  join(capture, found);
  return cudaSuccess;
}

// Whether the first stream has waited for the work of all the others.
static bool is_joined(const Capture *capture) {
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) pending = g_ptr_array_copy(((Stream *)capture->streams->pdata[0])->capture_tail, NULL, NULL);
  while (pending->len) {
    GraphNode *node = g_ptr_array_steal_index(pending, pending->len - 1);
    if (g_hash_table_add(reached, node)) g_ptr_array_extend(pending, node->dependencies, NULL, NULL);
  }
  for (guint i = 1; i < capture->streams->len; i++) {
    const GPtrArray *tail = ((Stream *)capture->streams->pdata[i])->capture_tail;
    for (guint j = 0; j < tail->len; j++)
      if (!g_hash_table_contains(reached, tail->pdata[j])) return false;
  }
  return true;
}

API(StreamEndCapture)(cudaStream_t stream, cudaGraph_t *graph) {
  Stream *found = NULL;
  TRY(api_stream(stream, &found));
  LOCK_CAPTURES;
  Capture *capture = found->capture;
  REQUIRE(capture, cudaErrorIllegalState);
  if (capture->streams->pdata[0] != found) return spoil(capture, cudaErrorStreamCaptureUnmatched);
  REQUIRE(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == runtime_thread(),
          cudaErrorStreamCaptureWrongThread);
  cudaError_t error = check_active(found);
  if (!error && !is_joined(capture)) error = spoil(capture, cudaErrorStreamCaptureUnjoined);
  Graph *captured = close_capture(capture);
  if (graph) *graph = error ? NULL : handles_add(runtime_get()->handles, captured, HANDLE_GRAPH);
  if (error || !graph) graph_free(captured);
  return error;
}

API(StreamGetCaptureInfo)(cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id,
                          cudaGraph_t *graph, const cudaGraphNode_t **dependencies, size_t *count) {
  Stream *found = NULL;
  TRY(api_stream(stream, &found));
  REQUIRE(status, cudaErrorInvalidValue);
  LOCK_CAPTURES;
  REQUIRE(!blocking_capture(found), cudaErrorStreamCaptureImplicit);
  const Capture *capture = found->capture;
  *status = cudaStreamCaptureStatusNone;
  if (!capture) return cudaSuccess;
  *status = capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  if (id) *id = capture->id;
  if (graph) *graph = (cudaGraph_t)capture->graph;
  if (dependencies) *dependencies = (const cudaGraphNode_t *)found->capture_tail->pdata;
  if (count) *count = found->capture_tail->len;
  return cudaSuccess;
}

API(StreamIsCapturing)(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL);
}

API(StreamUpdateCaptureDependencies)(cudaStream_t stream, cudaGraphNode_t *dependencies, size_t count, unsigned flags) {
  Stream *found = NULL;
  TRY(api_stream(stream, &found));
  REQUIRE(flags <= cudaStreamSetCaptureDependencies, cudaErrorInvalidValue);
  LOCK_CAPTURES;
  TRY(check_active(found));
  REQUIRE(graph_has_nodes(found->capture->graph, dependencies, count), cudaErrorInvalidValue);
  // They may be the very array that cudaStreamGetCaptureInfo gave out.
  g_autofree void **nodes = g_memdup2(dependencies, count * sizeof *dependencies);
  if (flags == cudaStreamSetCaptureDependencies) g_ptr_array_set_size(found->capture_tail, 0);
  depend_on(found, nodes, count);
  return cudaSuccess;
}

API(ThreadExchangeStreamCaptureMode)(cudaStreamCaptureMode *mode) {
  REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  const cudaStreamCaptureMode previous = runtime_thread()->capture_mode;
  runtime_thread()->capture_mode = *mode;
  *mode = previous;
  return cudaSuccess;
}
