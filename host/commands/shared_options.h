// Options that several commands have.
#pragma once

#include <utility>

#include "host/commands/option.h"

/// An option's field, as `text`, `flag` and their like take it.
#define FIELD(member) ([](Arguments & arguments) -> auto& { return arguments.member; })

namespace shapedex::commands {

Option index_argument();
Option paths_argument(std::string name, std::string value_text, std::string help);
Option output_option(std::string value_text, std::string help);
Option format_option();
Option against_option();
Option k_option(std::string help);
Option matching_option();
Option unit_option();
Option html_option();
Option title_option();

OptionList resource_options();
OptionList device_options();  ///< With the resources.
OptionList recipe_options();
OptionList metric_options();  ///< With the device.
OptionList search_options();  ///< With the metric and the format.
OptionList label_options();
OptionList benchmark_options();  ///< With the labels.
OptionList matrix_options();
OptionList fusion_options();

/// "I/N" as a part counted from 0, and the number of parts. N/N is 0/N.
std::pair<unsigned, unsigned> part_of_many(std::string_view text);

inline void append(OptionList& all, Option one) { all.push_back(std::move(one)); }
inline void append(OptionList& all, const OptionList& some) {
  all.insert(all.end(), some.begin(), some.end());
}

/// Joins options and lists of them.
template <class... Parts>
OptionList joined(Parts... parts) {
  OptionList all;
  (append(all, std::move(parts)), ...);
  return all;
}

}  // namespace shapedex::commands
