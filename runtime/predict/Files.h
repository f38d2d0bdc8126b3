// What the model, tuning and measurement files have in common.
#ifndef STENCILC_RUNTIME_PREDICT_FILES_H
#define STENCILC_RUNTIME_PREDICT_FILES_H

#include "base/Machine.h"
#include "core/Instance.h"

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

namespace stencilc::runtime {

using Json = nlohmann::json;

struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Format {
  const char *Name;
  int Version;
};

/// The settings' files, or else those in the user's data folder. Empty if the
/// user has none.
std::filesystem::path modelPath();
std::filesystem::path tuningPath();

/// Nothing if there is no such file. These three throw `FileError`.
std::optional<std::string> readFile(const std::filesystem::path &Path);
/// Makes the folder that the file is in, and returns it.
std::filesystem::path prepareFolder(const std::filesystem::path &Path);
/// Readers see the old file or the new one, never a part.
void replaceFile(const std::filesystem::path &Path, std::string_view Text);

Json newDocument(const Format &Kind);
std::string printDocument(const Json &File);
/// Throws `FileError` if the text is not of this format, is of a later
/// version, or lacks something that `Read` asks for.
void readDocument(std::string_view Text, const Format &Kind,
                  const std::function<void(const Json &)> &Read);

Json toJson(const Machine &M);
Machine readMachine(const Json &From);
Json toJson(const Configuration &C);
Configuration readConfiguration(const Json &From);
/// The strategy of that name, which must be the sweep or a tiling.
const Strategy &readStrategy(const std::string &Name);

void warn(const char *Consequence, const std::filesystem::path &Path,
          const FileError &Error);

} // namespace stencilc::runtime

#endif
