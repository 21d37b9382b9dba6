graphwright_library(onnx
  SOURCES external_data.cpp file_signature.cpp load_model.cpp metadata.cpp proto_export.cpp proto_import.cpp
          save_model.cpp tensor_proto.cpp text_parser.cpp text_scanner.cpp text_values.cpp
  USES gw_graph
  HIDES onnx_proto)
