#pragma once

#include "core/schedule/schedule_file.h"

namespace gw::testing {

inline Schedule scheduleIn(const std::string& content) {
  return parseSchedules(content).set.entries.at(0).schedule;
}

inline std::string nd4jJson(const std::string& name, const std::string& fields) {
  return R"({"@class": "org.nd4j.linalg.schedule.)" + name + R"(Schedule", )" + fields + "}";
}

inline std::string torchJson(const std::string& name, const std::string& arguments) {
  return R"({"class": ")" + name + R"(", "base_lr": 0.1, "args": {)" + arguments + "}}";
}

/// Two layers with Adam at a constant rate, 5,000 iterations into their training. One states that it has no
/// schedule.
inline std::string trainedDl4jConfiguration() {
  return R"({
  "iterationCount" : 5000, "epochCount" : 7,
  "confs" : [ {
    "layer" : { "layerName" : "hidden", "iupdater" : {
      "@class" : "org.nd4j.linalg.learning.config.Adam",
      "learningRate" : 0.005
    } }
  }, {
    "layer" : { "layerName" : "out", "biasUpdater" : null, "iupdater" : {
      "@class" : "org.nd4j.linalg.learning.config.Adam", "learningRateSchedule" : null, "learningRate" : 0.005 } }
  } ]
})";
}

/// Two layers with the same map for their rates; the second has an L2 term too.
inline std::string dl4jConfiguration() {
  const std::string rate =
      nd4jJson("Map", R"("scheduleType": "ITERATION", "values": {"0": 0.05, "400": 1.0E-2})");
  return "{\r\n  \"confs\" : [ {\r\n    \"layer\" : { \"layerName\" : \"hidden\", \"iupdater\" : { "
         "\"epsilon\" : 1.0E-8,\r\n"
         "      \"learningRateSchedule\" : " +
         rate + " } }\r\n  }, {\r\n    \"layer\" : { \"iupdater\" : { \"learningRateSchedule\" : " + rate +
         " },\r\n      \"regularizationBias\" : [ { \"l2\" : " + nd4jJson("Fixed", R"("value": 5.0E-4)") +
         " } ] }\r\n  } ]\r\n}";
}

}  // namespace gw::testing
