import DocwatchMerge

extension JSONNode {
  /// The value with a null for each nil field that would otherwise be read as its default.
  func withNulls(overriding defaults: JSONNode?) -> JSONNode {
    guard let object, let fallback = defaults?.object else { return self }
    var members = object.members.map {
      JSONObject.Member(key: $0.key, value: $0.value.withNulls(overriding: fallback[$0.key]))
    }
    if defaults?.isRecord == true {
      for member in fallback.members where object[member.key] == nil {
        members.append(JSONObject.Member(key: member.key, value: JSONNode(.null)))
      }
    }
    return JSONNode(.object(JSONObject(members)), shape: shape)
  }

  /// The value without the keys that `model` lacks.
  func restricted(toKeysOf model: JSONNode) -> JSONNode {
    if let elements, let models = model.elements, elements.count == models.count {
      return JSONNode(.array(zip(elements, models).map { $0.restricted(toKeysOf: $1) }))
    }
    guard let object, let known = model.object else { return self }
    let members = object.members.compactMap { member in
      known[member.key].map {
        JSONObject.Member(key: member.key, value: member.value.restricted(toKeysOf: $0))
      }
    }
    return JSONNode(.object(JSONObject(members)))
  }
}
