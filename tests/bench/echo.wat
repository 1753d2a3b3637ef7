;; A plugin whose result is its input. The input is read to just after the start of the reply, and "}}" closes it.
(module
  (import "answerd" "input" (func $input (param i32)))
  (import "answerd" "output" (func $output (param i32 i32)))
  (memory (export "memory") 1)
  (data (i32.const 0)
    "{\"abi\":1,\"name\":\"echo\",\"version\":\"1.0.0\","
    "\"producers\":[{\"id\":\"echo\",\"description\":\"Echoes.\",\"requestSchema\":{\"type\":\"object\"}}]}")
  (data (i32.const 256)
    "{\"answered\":{\"answer\":{\"evaluationStatus\":\"COMPUTED\"},\"view\":{\"blocks\":[]},\"result\":")
  (func (export "answerd_describe") (param i32)
    (call $output (i32.const 0) (i32.const 127)))
  (func (export "answerd_run") (param $length i32)
    (call $input (i32.const 340))
    (i32.store16 offset=340 (local.get $length) (i32.const 0x7d7d))
    (call $output (i32.const 256) (i32.add (local.get $length) (i32.const 86)))))
