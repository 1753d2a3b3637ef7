// synced_files FOLDER THREADS BYTES SECONDS: prints how many files a second the threads create, write and sync.

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *content;
static ssize_t size;
static atomic_long begun, synced;

static void *write_files(void *unused) {
  for (;;) {
    char name[32];
    snprintf(name, sizeof name, "%ld", begun++);
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file < 0 || write(file, content, size) != size || fdatasync(file) || close(file)) err(1, "%s", name);
    synced++;
  }
  return unused;
}

int main(int count, char **arguments) {
  if (count != 5 || chdir(arguments[1])) errx(2, "usage: synced_files FOLDER THREADS BYTES SECONDS");
  int threads = atoi(arguments[2]), seconds = atoi(arguments[4]);
  size = atol(arguments[3]);
  content = memset(malloc(size), 'x', size);
  for (pthread_t thread; threads > 0; threads--)
    if (pthread_create(&thread, NULL, write_files, NULL)) errx(1, "a thread did not start");
  long before = synced;
  sleep(seconds);
  printf("%f\n", (double)(synced - before) / seconds);
}
