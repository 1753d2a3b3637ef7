// What pages and forms say around a model's own texts.

const LANGUAGES = ["en", "de", "ru"];

/** Each in those languages. `{}` takes a value. */
const PHRASES = {
  asOf: ["By the model, for {}.", "Nach dem Modell, für den {}.", "По модели, на {}."],
  later: [
    "The model was written for {}. It knows of no change after that day.",
    "Das Modell wurde für den {} geschrieben. Spätere Änderungen kennt es nicht.",
    "Модель написана на {}. Более поздние изменения в ней не учтены.",
  ],
  earlier: [
    "The model was written for {}. It has the rules of earlier years only as far as its authors kept them.",
    "Das Modell wurde für den {} geschrieben. Regeln früherer Jahre enthält es nur, soweit sie beibehalten wurden.",
    "Модель написана на {}. Правила прошлых лет есть в ней лишь там, где авторы их сохранили.",
  ],
  undated: [
    "The model does not say for which day it was written, so its figures may be those of another.",
    "Das Modell nennt keinen Stichtag. Seine Werte können daher für einen anderen Tag gelten.",
    "В модели не указано, на какую дату она написана, и её значения могут относиться к другой.",
  ],
  noSolution: [
    "The model found no value that gives the stated amount.",
    "Das Modell hat keinen Wert gefunden, der den angegebenen Betrag ergibt.",
    "Модель не нашла значения, которое даёт указанную сумму.",
  ],
  assumed: [
    "The model assumed what was not stated: {} facts, which are listed below. Other values could change the result.",
    "Das Modell hat angenommen, was nicht angegeben war: {} unten aufgeführte Tatsachen. Andere Werte können das Ergebnis ändern.",
    "Модель сама приняла то, что не было указано. Таких фактов: {}, они перечислены ниже. Другие значения могут изменить результат.",
  ],
  missing: [
    "Not stated, and with no default in the model: {}.",
    "Nicht angegeben und im Modell ohne Vorgabe: {}.",
    "Не указано, и в модели нет значения по умолчанию: {}.",
  ],
  steps: ["How the model gets there", "Wie das Modell rechnet", "Как считает модель"],
  defaults: ["What the model assumed", "Was das Modell angenommen hat", "Что модель приняла по умолчанию"],
  what: ["What", "Was", "Что"],
  value: ["Value", "Wert", "Значение"],
  rule: ["Rule", "Regel", "Правило"],
  unknown: ["it cannot be computed yet", "noch nicht berechenbar", "пока нельзя рассчитать"],
  inapplicable: ["does not apply", "nicht anwendbar", "не применяется"],
  yes: ["yes", "ja", "да"],
  no: ["no", "nein", "нет"],
  date: ["Date of law", "Rechtsstand", "Дата, на которую применяется право"],
  decimalMark: [".", ",", ","],
  groupMark: [",", ".", "\u00a0"],
};

export class Words {
  /** @param {string | null} tag English stands in for any other. */
  constructor(tag) {
    this.language = LANGUAGES.find((known) => known === tag?.split("-")[0]) ?? "en";
  }

  /** @param {keyof PHRASES} key */
  say(key, value = "") {
    return PHRASES[key][LANGUAGES.indexOf(this.language)].replace("{}", () => value);
  }

  /**
   * To two decimals, or to four digits if it is small. The answer has it whole.
   * @param {number} number
   */
  number(number) {
    const size = Math.abs(number);
    const rounded = size < 10 ? String(Number(size.toPrecision(4))) : size.toFixed(Number.isInteger(size) ? 0 : 2);
    const [whole, fraction] = rounded.split(".");
    const grouped = whole.replace(/\B(?=(\d{3})+$)/g, this.say("groupMark"));
    return `${number < 0 ? "−" : ""}${grouped}${fraction ? this.say("decimalMark") + fraction : ""}`;
  }
}
