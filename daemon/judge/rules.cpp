#include "judge/rules.h"

namespace runnerwatch::judge {

std::span<const Rule> rules() {
  using enum Rule::Sort;
  constexpr unsigned anywhere = ~0U;
  constexpr unsigned not_own = setup | hook | containers | checkout | cleanup;
  // clang-format off
  static const std::vector<Rule> table{
      // How GitHub ends a job.
      {"lost_communication", github, anywhere, {"lost communication with the server", "(error type: disconnect)"}},
      {"runner_shutdown", github, anywhere, {"received a shutdown signal", "operating system is shutting down"}},
      {"disk_full", plain, anywhere, {
          "no space left on device", "not enough space on the disk", "disk quota exceeded", "database or disk is full",
          "you don't have enough free space in", "errno 28]", "enospc: no space", "code enospc",
          "insufficient disk space", "not enough disk space", "low on resource: ephemeral-storage",
          "out of diskspace", "write error (disk full?)", "no storage space"}},
      {"cancel_ignored", github, anywhere, {"did not respond to a cancel"}},
      {"no_runner", github, anywhere, {"no enabled runners online", "while awaiting a runner"}},
      {"not_acquired", github, anywhere, {"was not acquired by runner of type", "repeatedly failed to be acquired"}},
      {"workflow_error", github, setup, {"failed to download action*404 (not found)"}},
      {"billing", github, anywhere, {
          "account payments have failed", "spending limit needs to be increased", "locked due to a billing issue",
          "budget is preventing further use"}},
      {"timed_out", github, anywhere, {"exceeded the maximum execution time of", "the action*has timed out"}},
      {"superseded", github, anywhere, {"higher priority waiting request"}},
      {"fail_fast", github, anywhere, {"the job was canceled because", "strategy configuration was canceled because"}},
      {"github_error", github, anywhere, {
          "github actions has encountered an internal error", "error occurred while provisioning resources",
          "hosted runner encountered an error", "request to deprovision", "internal server error. correlation id"}},

      // The runner's set-up.
      {"runner_too_old", plain, anywhere, {
          "'using: node2*' is not supported", "'using: node16' is not supported", "requires a newer*runner version",
          "minimum*runner version*required"}},
      {"workspace_broken", plain, setup, {
          "could not find a part of the path", "could not find file*_actions", "the directory is not empty",
          "directory not empty"}},
      {"workflow_error", plain, anywhere, {
          "unable to resolve action*not found", "unable to resolve action*unable to find version",
          "unable to resolve action*shortened version", "an action could not be found at the uri",
          "must be pinned to a full", "missing download info for", "can't find 'action.yml'", "is not allowed*must be",
          "are not allowed*must be", "uses a deprecated version of", "the template is not valid",
          "the workflow is not valid", "required property is missing", "unrecognized named-value",
          "unexpected value '", "fail to load*action.y", "failed to load*action.y", "input required and not supplied",
          "input does not meet yaml", "is not allowed to deploy to", "resource not accessible by integration",
          "only supported on linux", "without a job container are forbidden", "invalid shell option",
          "composite action depth exceeded", "path validation error", "invalid reference format",
          "repository name must be lowercase", "ambiguous*should be either", "chdir to cwd*no such file",
          "trying to start process*with working directory*${", "parameter token or opts.auth is required",
          "the version*was not found for", "could not find satisfied version", "unable to find node version",
          "cache folder path is retrieved for", "dependencies lock file is not found",
          "some specified paths were not resolved", "no files were found with the provided path",
          "artifact not found for name", "an artifact with this name already exists", "username and password required",
          "version `glibc_*not found (required by /__e/"}},
      {"workflow_error", plain, setup | containers, {
          "manifest unknown", "manifest for*not found", "repository does not exist", "no matching manifest for",
          "invalidimagename", "failed to resolve reference*not found", "unknown flag:", "unknown shorthand flag",
          "failed to initialize container ", "service is unhealthy", "not all containers are started correctly",
          "invalid container port", "invalid mount config", "invalid volume specification",
          "executable file not found in $path"}},
      {"workflow_error", plain, checkout, {
          "a branch or tag with the name*could not be found", "couldn't find remote ref", "not our ref",
          "repository*not found", "no url found for submodule", "did not contain*direct fetching",
          "did not match any file(s) known to git", "invalid repository '", "expected format {owner}/{repo}",
          "is not under '", "refusing to check out fork", "invalid path '", "does not point to the expected commit",
          "is not a commit and a branch", "filename too long", "reference is not a tree", "could not read username for",
          "permission denied (publickey"}},

      // Limits and quotas, which name themselves.
      {"billing", plain, anywhere, {"storage quota has been hit", "over its data quota", "exceeded its lfs budget"}},
      {"rate_limit", plain, anywhere, {
          "toomanyrequests", "pull rate limit", "api rate limit exceeded", "secondary rate limit",
          "cache service responded with 429", "unexpected http response: 429", "rate limited: "}},

      // The machine.
      {"docker_unavailable", plain, anywhere, {
          "cannot connect to the docker daemon", "permission denied while trying to connect to the docker",
          "failed to connect to the docker api", "is the docker daemon running", "docker daemon is not running",
          "error during connect*docker", "min required docker engine api", "client version*is too old",
          "client version*is too new", "could not find a valid docker environment",
          "could not find an available, non-overlapping ipv4", "predefined address pools have been fully subnetted",
          "failed to register layer", "error creating overlay mount", "docker.sock: connect: ",
          "cannot connect to podman", "error creating network namespace", "iptables failed"}},
      {"docker_unavailable", plain, setup | containers, {
          "docker: command not found", "file not found: 'docker'", "docker network create failed",
          "already running inside container"}},
      {"gpu_lost", plain, anywhere, {
          "no cuda-capable device", "no cuda gpus are available", "failed to initialize nvml",
          "driver/library version mismatch", "couldn't communicate with the nvidia driver", "found no nvidia driver",
          "could not select device driver", "nvidia-container-cli:*error", "uncorrectable ecc error", "cuda_error_ecc",
          "cuda_error_no_device", "fallen off the bus", "gpu is lost", "unable to determine the device handle",
          "cuda driver version is insufficient", "cuda driver initialization failed",
          "cuda-capable device*busy or unavailable", "no hip gpus are available", "hiperrornodevice",
          "no rocm-capable device", "unresolvable cdi devices", "cuda unknown error", "cuda_error_unknown",
          "hsa_status_error", "gpu hang", "nvrm: xid", "failed to initialize the nvidia",
          "unable to open /dev/kfd", "rock module is not loaded", "amdgpu*ring*timeout", "no amd gpus",
          "no xpu devices", "xpu device count is zero", "ze_result_error_device_lost", "ur_result_error_device_lost",
          "ze_result_error_uninitialized", "vk_error_device_lost", "no tpu devices", "tpu initialization failed",
          "failed to initialize tpu", "tpu is already in use", "synstatus*device not found", "no habana devices",
          "dcmi*initialize failed", "drvgetdevnum*fail", "aclinit*fail", "rtsetdevice*fail", "no neuron device",
          "nrt_init*fail", "no chips detected", "unable to reset board", "unsuccessful board reset",
          "no metal device", "failed to detect any gpus", "orphaned cuda contexts", "gpu requires reset"}},
      {"cache_damaged", plain, anywhere, {
          "missing manifest in toolchain", "toolchain*may be corrupt", "cache*is corrupt", "corrupted cache",
          "cache may be corrupt", "err_pnpm_modified_dependency", "invalid action cache entry",
          "could not read workspace metadata from", "failed to parse manifest at*/registry/src/",
          "/_tool/*cannot execute binary file", "/_tool/*exec format error", "/_tool/*file too short",
          "/_tool/*bad interpreter", "cannot find module*/_tool/", "cannot find module '../lib/cli.js'"}},
      {"pod_failed", plain, anywhere, {
          "pod failed to come online", "is unhealthy with phase status", "failed to create job pod",
          "service account needs the following permissions", "failed to determine if the pod is alpine",
          "cptopod failed after", "cpfrompod failed after", "websocket heartbeat timeout", "error dialing backend",
          "pod was evicted", "the node was low on resource", "actions_runner_pod_name"}},
      {"workspace_broken", plain, anywhere, {
          "file was unable to be removed", "missing file at path*_runner_file_commands",
          "_runner_file_commands*permission denied", "eacces*_runner_file_commands", "eacces*/_temp/", "eacces*/_tool",
          "eacces*hostedtoolcache", "access to the path*_work*is denied", "access to the path*toolcache*is denied",
          "access to the path*_diag*is denied", "trying to start process*externals*permission denied",
          "permission denied*/users/runner'", "/users/runner: permission denied",
          "cannot create directory*hostedtoolcache", "cannot create directory '/__t'", "toolcache*permission denied",
          "used by another process", "_temp*.sh: no such file"}},
      {"workspace_broken", plain, not_own, {
          "eacces", "eperm", "ebusy", "permission denied", "operation not permitted", "access to the path*is denied",
          "could not lock config file", "index.lock", ".lock': file exists", "cannot lock ref", "dubious ownership",
          "insufficient permission for adding an object", "unable to find current revision in submodule",
          "object file*is empty", "is corrupt", "bad object", "not a git repository", "unable to unlink",
          "failed to remove"}},
      {"machine_fault", plain, anywhere, {
          "could not get lock /var/", "unable to acquire the dpkg frontend lock", "dpkg was interrupted",
          "input/output error", "stale file handle", "structure needs cleaning", "too many open files in system",
          "limit for number of file watchers reached", "fork: retry: resource temporarily unavailable",
          "paging file is too small", "insufficient system resources exist", "hdiutil:*resource busy",
          "environment variable imageos must be set", "sudo: a terminal is required", "sudo: a password is required",
          "sudo: no tty present", "running scripts is disabled on this system", "have not agreed to the xcode",
          "invalid active developer path", "unable to boot the simulator", "coresimulatorservice connection",
          "unable to connect to simulator", "errsecinternalcomponent", "user interaction is not allowed",
          "inotify*too many open files", "directory watch: too many open files",
          "threadsanitizer: unexpected memory mapping", "trying to start process*externals",
          "externals*error while loading shared libraries", "no usable temporary directory",
          "brew link*did not complete"}},
      {"hook_failed", plain, cleanup, {"hook has been configured by the self-hosted runner"}},
      {"pod_failed", plain, containers, {"httperror: http request failed"}},
      {"machine_fault", plain, not_own, {
          "read-only file system", "minimum required git", "cannot allocate memory",
          "unable to locate executable file"}},

      // The way out, and what is at its end.
      {"dns_failed", remote, anywhere, {
          "could not resolve host", "cannot resolve*unknown host", "temporary failure in name resolution",
          "temporary failure resolving", "could not resolve proxy", "eai_again", "getaddrinfo enotfound",
          "name or service not known", "no such host", "nodename nor servname", "unknownhostexception",
          "server misbehaving", "failed to lookup address", "remote name could not be resolved",
          "couldn't resolve host", "could not resolve '", "curl: (5)", "curl: (6)"}},
      {"tls_failed", remote, anywhere, {
          "certificate signed by unknown authority", "unable to get local issuer certificate",
          "self signed certificate", "self-signed certificate", "certificate verify failed",
          "certificate verification failed", "ssl certificate problem", "unable to verify the first certificate",
          "pkix path building failed", "ssl connection could not be established", "certificate is not yet valid",
          "curl: (60)"}},
      {"github_error", plain, anywhere, {
          "cache service responded with 5xx", "artifact service responded with 5xx",
          "failed to resolve action download info*service unavailable",
          "failed to resolve action download info*server error", "remote: internal server error",
          "our services aren't available right now", "no server is currently available to service your request",
          "couldn't respond to your request in time", "artifact*failed to make request after",
          "unexpected http response from blob storage", "egress is over the account limit", "unicorn!",
          "unable to create a container for the artifact", "deployment failed, try again later",
          "status code has been received, will attempt to retry"}},
      {"service_error", plain, anywhere, {
          "unexpected http response: 5xx", "unexpected http status: 5xx", "requested url returned error: 5xx",
          "npm*code e503", "npm*code e502", "npm*code e500", "npm*code e504", "condahttperror", "hash sum mismatch",
          "mirror sync in progress", "failed to download metadata for repo", "unable to load the service index",
          "spurious network error", "is no longer signed", "clearsigned file isn't valid", "file has unexpected size",
          "keyserver receive failed", "retrieving gpg key timed out", "timestamp server*could not be reached",
          "each download failed", "origin connection time-out", "failed to fetch*inrelease",
          "couldn't connect to*huggingface.co", "localentrynotfounderror",
          "error*while downloading using `hf_transfer`", "cas service error",
          "cannot find the appropriate snapshot folder", "audit endpoint returned an error",
          "cache storage failed to read", "sccache*timed out waiting for server startup"}},
      {"rate_limit", remote, anywhere, {
          "too many requests", "rate limit exceeded", "rate limit reached", "error: 429", "error 429", "code 429",
          "status 429", "http 429", "code e429", "code: 429", "rate limit your", "error (429)"}},
      {"service_error", remote, anywhere, {
          "service unavailable", "service temporarily unavailable", "bad gateway", "gateway timeout",
          "gateway time-out", "internal server error", "5xx server error", "status*5xx", "error 5xx", "error: 5xx",
          "http 5xx", "code 5xx", "code: 5xx", "response 5xx", "got 5xx", "certificate has expired"}},
      {"action_download", plain, setup, {
          "failed to download action", "failed to download archive", "failed to resolve action download info",
          "didn't finish download within", "download has timed out", "can't use 'tar -xzf'", "can't un-zip archive",
          "response status code does not indicate success"}},
      {"network_failed", remote, anywhere, {
          "connection reset", "connection timed out", "connection timeout", "operation timed out", "read timed out",
          "connect timed out", "request timeout", "i/o timeout", "tls handshake timeout", "network is unreachable",
          "no route to host", "econnreset", "etimedout", "esockettimedout", "enetunreach", "ehostunreach",
          "socket hang up", "socket disconnected", "could not connect to", "unable to connect to",
          "couldn't connect to server", "early eof", "unexpected eof", "rpc failed", "unexpected disconnect",
          "remote end hung up", "remote end closed connection", "gnutls recv error", "gnutls_handshake() failed",
          "ssl_error_syscall", "connection broken", "forcibly closed by the remote host", "empty reply from server",
          "transfer closed with", "was not closed cleanly", "timeout exceeded while awaiting headers",
          "context deadline exceeded", "httpclient.timeout", "proxyconnect", "tunneling socket could not",
          "unable to make request: ", "stream error*internal_error", "trouble with your network connection",
          "couldn't connect to host", "ssl connect error", "failed to do request", ":443*connection refused",
          "econnrefused*:443", "curl: (16)", "curl: (18)", "curl: (28)", "curl: (35)", "curl: (52)", "curl: (55)",
          "curl: (56)", "curl: (92)", "incompleteread("}},

      {"network_failed", plain, not_own, {"failed to connect to", "connection refused", "econnrefused"}},
      {"network_failed", plain, anywhere, {
          "failed to connect to *.com port", "failed to connect to *.org port", "failed to connect to *.io port"}},

      // These leave the blame open.
      {"killed", hint, anywhere, {
          "exit code 137.", "exit code 143.", "oomkilled", "killed signal terminated program", "signal: killed",
          "signal: 9, sigkill", "cannot allocate memory", "out of heap space"}},
      {"connection_failed", circumstance, own_step, {
          "could not transfer artifact", "could not get resource", "could not get 'http", "could not head 'http",
          "403 forbidden", "(403) forbidden", "http response: 403", "code 403", "410 gone", "failed to download",
          "download failed", "error downloading", "unable to download", "could not download", "failed to fetch",
          "unexpected status", "not in gzip format", "end-of-central-directory", "checksum mismatch",
          "checksum*did not match", "no valid openpgp data", "gpg: can't check signature", "error pulling image",
          "docker pull failed", "curl: (", "rate limit", "try again later", "network error", "timed out*https://",
          "https://*timed out", "https://*timeout", "upload*failed", "failed to upload"}},
      {"environment", circumstance, own_step, {
          "sh: *: *: not found", "command not found", "is not recognized as", "unable to locate executable file",
          "file not found: '", "executable file not found", "/bin/*: no such file", "cannot open shared object",
          "library not loaded", "is not installed", "could not find any instance of", "eacces", "eperm", "ebusy",
          "enotempty", "permission denied", "operation not permitted", "access is denied",
          "access to the path*is denied", "read-only file system", "resource busy", "text file busy",
          "directory not empty", "could not symlink", "already in use", "is already used", "port is already allocated",
          "too many open files", "resource temporarily unavailable", "oci runtime", "cuda error", "cuda out of memory",
          "vram", "nvidia-smi", "unable to find a destination", "found no destinations", "could not find*simulator",
          "unable to find a device", "emulator*boot", "keychain", "sdk*cannot be located", "illegal instruction",
          "bus error", "exit code -1073741511", "exit code -1073741515", "exit code -1073741502"}},
      {"interrupted", hint, anywhere, {"the operation was canceled."}},
  };
  // clang-format on
  return table;
}

const Context& context() {
  // clang-format off
  static const Context phrases{
      .own_error = {
          "assertionerror", "assertionfailederror", "assertion failed", "assertion `", "assertion error", " assert ",
          " expect(", " expected:", " expected *to ", " expected *got", " expected *but ", " want *got ", " got *want",
          "error ts", "error cs", "error[e", "compilation error", "cannot find symbol", "undefined reference to",
          "syntaxerror", "typeerror: *is not a", "nameerror", "attributeerror", "modulenotfounderror", ".c:*: error:",
          ".cc:*: error:", ".cpp:*: error:", ".h:*: error:", ".py:*: error:", "would reformat", " problems (",
          "did not raise", " expected *received", " 1 problem (", "^ found * error", ".sh: permission denied",
          ": ./*: permission denied", "unexpected eof while looking", "syntax error near", "syntax error: un",
          ": unbound variable", ": bad substitution", "unresolved reference"},
      .finding = {
          // Tests.
          "--- fail:", "^ fail: ", "^ failed *::", "::* failed ", "^ fail *.", "... failed ", "[ failed ]",
          "^ not ok ", "^ ● * › ", "^ × * > ", "^ × *ms ", "^ ✗ ", "^ ✘ ", "failure/error:", "failed asserting",
          "<<< failure!", "[fail] ", "^ received: ", "snapshot*mismatch", "snapshot*failed", "does not match*snapshot",
          "addresssanitizer: ", "undefinedbehaviorsanitizer", "panic: runtime error",
          // Mistakes in a program.
          "typeerror:", "referenceerror:", "keyerror:", "indexerror:", "zerodivisionerror", "unboundlocalerror",
          "indentationerror", "nomethoderror", "argumenterror", "cannot import name", "nullpointerexception",
          "nullreferenceexception", "classcastexception", "parse error", "parsererror", "parsing error", "syntax error",
          "undefined variable", "undefined method", "undefined symbol", "undefined: ", "is not defined",
          "multiple definition of", "unresolved external symbol", "undeclared", "[-werror", "type error:",
          "module not found: ", "failed to resolve import", "no rule to make target", "cmake error at",
          // Mistakes in how a tool is called.
          "missing script", "unknown option", "unrecognized option", "unrecognized argument", "invalid option",
          "illegal option", "unknown flag", "unknown command", "unexpected argument", "no such option",
          "invalid choice", "unable to process file command", "no tests found", "not currently on a branch",
          "nothing to commit", "tell me who you are", "pathspec*did not match", "unknown revision", "no merge base",
          "conflict (content)", "failed to compute cache key*not found", "copy failed:", "dockerfile parse error",
          "failed to read dockerfile",
          // What the project asks for.
          "outdated_lockfile", "lockfile*needs to be updated", "lock file*needs to be updated", "lockfile had changes",
          "lockfile would have been modified", "package.json*in sync", "changed significantly since", "eresolve",
          "updates to go.mod needed", "missing go.sum entry", "resolutionimpossible", "no solution found when",
          "version solving failed", "failed to select a version", "requires a different python",
          // Formatters and linters.
          "^ diff in ", "^ diff --git ", "code should be clang-formatted", "would be reformatted", "not*formatted",
          "incorrectly sorted", "^ - hook id: ", "^ >>> lint for", "^-- sc", "broken link",
          "contains a link*not found"},
      .check_summary = {
          "could not compile", "compilation failed", "compilation failure ", "failed to compile",
          "due to*previous error", "treated as errors", "in strict mode", "code style issues", "issues found",
          "format*violations", "lint*failed", "check*: failed", "....failed", "files were modified by", "run*to fix",
          "please run*commit", "run*and commit", "is out of date", "are out of date", "not up to date",
          "uncommitted changes", "coverage*not met", "coverage*not meet", "coverage*below", "coverage*not reached",
          "tests have failed", "failing tests", "failed tests", "test failures", " tests failed", " test failed",
          "test result: failed", " failed (failures=", " failed (errors=", "^ fail "},
      .wrong_request = {
          "not found", " 404", "no such file", "does not exist", "doesn't exist", "could not find", "couldn't find",
          "cannot find", "can't find", "unable to find", "unable to locate package", "no installation candidate",
          "no matching", "denied to ", "denied: ", "not authorized", "not allowed", "not permitted", "not supported",
          "unsupported", " invalid ", "already exists", "[rejected]", "protected branch", "is not a tty", " must ",
          "is not set", " is required", "mismatch", "heap out of memory", "test timed out", "config.webserver",
          "localhost*refused", "127.0.0.1*refused", "refused*127.0.0.1", "refused*localhost", "refused*::1"},
      .no_finding = {
          "^ at ", "^ + ", "^ ++ ", "warning: ", "^ warn", " info ", "[info]", "^ note:", ": note:", " debug ",
          "##[debug]", "--- pass", "^ ok ", "... ok", "✓", "✔", "::* passed ", " skipped [", "^ make*: ***",
          "deprecat", "^ from ", ": in "},
      .source_endings = {
          "c", "cc", "cpp", "cxx", "h", "hpp", "cu", "m", "mm", "swift", "go", "rs", "zig", "py", "pyi", "rb", "php",
          "js", "jsx", "mjs", "ts", "tsx", "vue", "svelte", "css", "scss", "java", "kt", "kts", "scala", "cs", "fs",
          "dart", "ex", "exs", "erl", "hs", "ml", "jl", "lua", "r", "sol", "proto", "tf", "nix", "md", "rst", "yml",
          "yaml", "json", "toml"},
      .others_code = {
          "site-packages", "dist-packages", "/lib/python", "node_modules", "/usr/", "_actions", "_tool", "toolcache",
          "/registry/src/", "/pkg/mod/", "/gems/", "node:internal", "<frozen "},
      .surroundings = {
          " gpu", " npu", " tpu", " xpu", " hpu", "cuda", "nccl", " hip ", "rocm", " device ", " device:", " devices",
          "/dev/", " driver", "firmware", " board ", "simulator", "emulator", "out of memory", "outofmemory",
          "not enough memory", " disk ", "segmentation fault", "sigsegv", "sigbus", "sigkill", "connect", "network",
          "socket", "timed out", "timeout", "download", "httperror", "urlerror", "oserror", "ioerror", "ioexception",
          "permissionerror", "ssl", " dns", "unavailable", "unreachable", "corrupt", "daemon", "calledprocesserror",
          "huggingface"},
      .machines_own = {
          " gpu", " npu", " tpu", " xpu", "cuda", "rocm", " no device", "device not", "/dev/", "/sys/", "/proc/",
          " driver", "/usr/", "/opt/homebrew", "_tool", "toolcache", "toolchain", "_actions", "externals", "/.cargo/",
          "xcode", "simulator", " sdk", "compiler", "linker", "glibc", "daemon", "cache"},
      .work = {"compiling ", "building ", "downloading ", "installing ", "linking ", "running ", " passed ", " ok "},
      .progress = {
          "successfully installed", "^ added * packages", "successfully built", "build successful", "build success ",
          "bundle complete!", "status: downloaded newer image"},
      .test_summary = {
          "--- fail:", "^ test_* failed ", "::* failed ", "^ fail ", " passing (", "test result: failed",
          " tests: *failed", " tests failed", " test failed", " failed, * passed", " passed, * failed", "= * failed",
          " failed in *s ", " failed (failures=", " failed (errors=", "tests run:*failures:", "there are test failures",
          "there were failing tests", " examples, * failure"},
      .own_trouble = {
          ".go:", ".rs:", ".ts:", ".tsx:", ".java:[", ".kt:", ".rb:", ".swift:", "_test.", ".test.", ".spec.",
          "404 not found", "error: 404", "code e404", "manifest unknown", "no matching distribution",
          "could not find artifact"},
      .harmless = {
          "--- pass", "^ pass ", "^ ok ", "^ passed ", "::* passed ", "... ok", "✓", "✔", " should ", "simulat*error",
          "simulating", "simulated", "injected", "injecting", " mock", " fake ", "(expected", " as expected",
          "warn*skipp", "warn*ignor", "warn*continuing", " expected error", "=== run", " echo ", " grep "},
      .filler = {
          " at *(", " at *:", " file \"", "npm err", "npm warn", " make: *", " make[", "##[debug]", "[help ",
          "re-run maven", "run with --", "get more help", "for more information", "^^", "----", "====", " } ",
          "^ + ", "##[group]", "##[endgroup]"},
      .error = {"error", "exception", "fatal", "failed", "panic"},
      .local_host = {"localhost", "127.0.0.1", "[::1]", " ::1:", "0.0.0.0", ".invalid", ".test/", ".test:"},
      .public_service = {
          "github.com", "githubusercontent", "ghcr.io", "blob.core.windows.net", "docker.io", "docker.com", "quay.io",
          "gcr.io", "ecr.aws", "npmjs", "npm err", "yarnpkg", "pypi", "pythonhosted", "pip._vendor", "anaconda",
          "crates.io", "rust-lang.org", "golang.org", "maven", "gradle.org", "sonatype", "jcenter", "jitpack", "nuget",
          "rubygems", "packagist", "cocoapods", "ubuntu.com", "debian.org", "alpinelinux", "launchpad", "keyserver",
          "brew.sh", "chocolatey", "powershellgallery", "microsoft.com", "googleapis", "dl.google", "amazonaws",
          "apache.org", "nodejs.org", "sourceforge", "huggingface", "hf.co/", "hf_token",
          "modelscope", "ollama.", "kaggle", "zenodo", "pytorch.org", "codecov", "coveralls", "sonarcloud", "//mirror",
          "//registry.", "download*http", "http*download", "failed to fetch http", "curl: (", "wget",
          "error response from daemon", "failed to solve", "fatal: unable to access", "rpc failed", "cloning into",
          "createartifact", "finalizeartifact"},
      .github_host = {"github.com", "githubusercontent", "ghcr.io"},
  };
  // clang-format on
  return phrases;
}

}  // namespace runnerwatch::judge
