openapi: 3.0.3
info:
  title: The seckillctl sale server
  version: "1"
  description: >-
    API instances serve the routes tagged "instance", and the worker those tagged "worker". Amounts are in the currency's
    smallest unit, such as cents. Any request gets 408, 413 or 431 if it is too slow or too large.
security: [{buyer: []}]
paths:
  /sales/{sale}:
    get:
      summary: A sale's price, times and stock level, and the server's time
      tags: [instance]
      security: []
      parameters: [{$ref: "#/components/parameters/sale"}]
      responses:
        "200":
          description: The sale
          content: {application/json: {schema: {$ref: "#/components/schemas/Sale"}}}
        "404": {$ref: "#/components/responses/Unknown"}
        "503": {$ref: "#/components/responses/TryAgain"}
  /sales/{sale}/page:
    get:
      summary: The sale page
      tags: [instance]
      security: []
      parameters: [{$ref: "#/components/parameters/sale"}]
      responses:
        "200": {description: The same document for every sale and buyer, content: {text/html: {}}}
        "304": {description: The page has not changed}
        "404": {$ref: "#/components/responses/Unknown"}
        "503": {$ref: "#/components/responses/TryAgain"}
  /sales/{sale}/registration:
    post:
      summary: Register for a sale
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}]
      responses:
        "200":
          description: Registered
          content: {application/json: {schema: {type: object, required: [registered], properties: {registered: {type: boolean}}}}}
        "401": {$ref: "#/components/responses/Unsigned"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Unknown"}
        "429": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /sales/{sale}/link:
    post:
      summary: Get a one-time link, while the sale is open
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}]
      responses:
        "200":
          description: The link
          content: {application/json: {schema: {type: object, required: [link], properties: {link: {type: string}}}}}
        "401": {$ref: "#/components/responses/Unsigned"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Unknown"}
        "410": {$ref: "#/components/responses/SoldOut"}
        "503": {$ref: "#/components/responses/TryAgain"}
  /sales/{sale}/buy:
    post:
      summary: Buy
      tags: [instance]
      parameters:
        - {$ref: "#/components/parameters/sale"}
        - {name: quantity, in: query, schema: {type: integer, minimum: 1, maximum: 1000000, default: 1}}
        - {name: coupon, in: query, schema: {type: string}}
        - {name: link, in: query, description: The one-time link; required if the sale has needs_link, schema: {type: string}}
        - {name: X-Device-Id, in: header, schema: {type: string}}
        - {name: traceparent, in: header, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "202": {$ref: "#/components/responses/Queued"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "410": {$ref: "#/components/responses/SoldOut"}
        "413": {$ref: "#/components/responses/Invalid"}
        "423": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /sales/{sale}/tickets/{id}:
    get:
      summary: The result of a queued buy
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}, {$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "202": {$ref: "#/components/responses/Queued"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "410": {$ref: "#/components/responses/SoldOut"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /sales/{sale}/status:
    get:
      summary: The buyer's unpaid or paid order. If there is no such order, the outcome is none.
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}]
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /sales/{sale}/reorder:
    post:
      summary: Send the buyer's won order to the database again. This never makes a second order.
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}]
      responses:
        "200": {$ref: "#/components/responses/Result"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /sales/{sale}/orders/{id}:
    get:
      summary: One of the buyer's orders
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}, {$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "425": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
  /sales/{sale}/orders/{id}/payment:
    post:
      summary: Get the payment link of an unpaid order
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}, {$ref: "#/components/parameters/id"}]
      responses:
        "200":
          description: The order, and where to pay
          content: {application/json: {schema: {$ref: "#/components/schemas/PaymentLink"}}}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "425": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
  /sales/{sale}/orders/{id}/cancel:
    post:
      summary: Cancel an unpaid order
      tags: [instance]
      parameters: [{$ref: "#/components/parameters/sale"}, {$ref: "#/components/parameters/id"}]
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "425": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /orders:
    get:
      summary: The buyer's latest 20 orders that are paid, cancelled or expired
      tags: [instance]
      responses:
        "200":
          description: The orders, newest first
          content: {application/json: {schema: {type: object, required: [orders], properties: {orders: {type: array, items: {$ref: "#/components/schemas/Order"}}}}}}
        "401": {$ref: "#/components/responses/Unsigned"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /items/{id}:
    get:
      summary: An item's details
      tags: [instance]
      security: []
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200":
          description: The item
          content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}
        "404": {$ref: "#/components/responses/Unknown"}
        "503": {$ref: "#/components/responses/TryAgain"}
  /payments/callback:
    post:
      summary: The payment provider reports that an order is paid. After a 409, it must refund the payment.
      tags: [instance]
      security: [{signature: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Callback"}}}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/Invalid"}
        "425": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /sandbox/pay:
    post:
      summary: Pay at the fake payment provider
      tags: [instance]
      security: []
      parameters:
        - {name: ticket, in: query, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "401": {$ref: "#/components/responses/Unsigned"}
        "404": {$ref: "#/components/responses/Unknown"}
        "409": {$ref: "#/components/responses/Conflict"}
        "425": {$ref: "#/components/responses/TryAgain"}
        "503": {$ref: "#/components/responses/TryAgain"}
        "504": {$ref: "#/components/responses/NotKnown"}
  /openapi.yaml:
    get:
      summary: This document
      tags: [instance]
      security: []
      responses:
        "200": {description: OpenAPI, content: {application/yaml: {}}}
  /health:
    get:
      summary: Whether the process answers
      tags: [instance, worker]
      security: []
      responses:
        "200":
          description: The process is alive
          content: {application/json: {schema: {type: object, required: [alive], properties: {alive: {type: boolean}}}}}
  /ready:
    get:
      summary: Whether the process has loaded its sales
      tags: [instance, worker]
      security: []
      responses:
        "200":
          description: The process is ready
          content: {application/json: {schema: {type: object, required: [ready], properties: {ready: {type: boolean}}}}}
        "503": {$ref: "#/components/responses/TryAgain"}
  /metrics:
    get:
      summary: Prometheus metrics
      tags: [instance, worker]
      security: [{admin: []}]
      responses:
        "200": {description: The metrics in Prometheus's text format, content: {text/plain: {}}}
        "401": {description: The admin token is missing or wrong}
  /admin/backlog:
    get:
      summary: The amount of unfinished work
      tags: [worker]
      security: [{admin: []}]
      responses:
        "200":
          description: The backlog. It is zero only when every order is stored and all returned stock is back in Redis.
          content: {application/json: {schema: {type: object, required: [backlog], properties: {backlog: {type: integer}}}}}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/sales:
    get:
      summary: The current sales
      tags: [worker]
      security: [{admin: []}]
      responses:
        "200":
          description: The sales, sorted by id
          content: {application/json: {schema: {type: object, required: [sales], properties: {sales: {type: array, items: {$ref: "#/components/schemas/Standing"}}}}}}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/sales/{id}:
    put:
      summary: Create a sale and load its stock. The same request may be repeated safely.
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Terms"}}}}
      responses:
        "200":
          description: The sale
          content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/sales/{id}/stop:
    post:
      summary: Stop selling
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/sales/{id}/resume:
    post:
      summary: Resume selling
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/sales/{id}/drift:
    get:
      summary: Compare Redis with the ledger
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200": {$ref: "#/components/responses/Drift"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/sales/{id}/repair:
    post:
      summary: Store the won orders that the ledger lacks, and then rebuild Redis from the ledger
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200": {$ref: "#/components/responses/Drift"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/parked:
    get:
      summary: Orders that could not be stored, and wait for an operator
      tags: [worker]
      security: [{admin: []}]
      responses:
        "200":
          description: Up to 1,000 parked orders
          content: {application/json: {schema: {type: object, required: [parked], properties: {parked: {type: array, items: {$ref: "#/components/schemas/Parked"}}}}}}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/parked/{id}/replay:
    post:
      summary: Try again to store a parked order
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/parked/{id}/release:
    post:
      summary: Discard a parked order, and free its stock
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/items/{id}:
    put:
      summary: Add or replace an item
      tags: [worker]
      security: [{admin: []}]
      parameters: [{$ref: "#/components/parameters/number"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/coupons:
    post:
      summary: Issue a coupon
      tags: [worker]
      security: [{admin: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/bans:
    get:
      summary: The banned buyers
      tags: [worker]
      security: [{admin: []}]
      responses:
        "200":
          description: The ids of the banned buyers
          content: {application/json: {schema: {type: object, required: [buyers], properties: {buyers: {type: array, items: {type: string}}}}}}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
  /admin/bans/{buyer}:
    delete:
      summary: Lift a ban
      tags: [worker]
      security: [{admin: []}]
      parameters:
        - {name: buyer, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        "4XX": {$ref: "#/components/responses/Error"}
        "503": {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    buyer: {type: http, scheme: bearer, description: BUYER.SIGNATURE}
    admin: {type: http, scheme: bearer}
    signature: {type: apiKey, in: header, name: X-Signature, description: The hexadecimal HMAC-SHA256 of the body under the payment secret}
  parameters:
    sale: {name: sale, in: path, required: true, schema: {type: integer, format: int64}}
    number: {name: id, in: path, required: true, schema: {type: integer, format: int64}}
    id: {name: id, in: path, required: true, schema: {type: string, maxLength: 64}}
  responses:
    Result:
      description: The buyer has won. The status route can also give the outcome none.
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Queued:
      description: The buy is in the waiting room; poll its ticket for the result
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Invalid:
      description: The request is malformed or too large
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Unsigned:
      description: The token or signature is missing or wrong
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Forbidden:
      description: The sale is closed, or a guard refused the request
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Unknown:
      description: The resource does not exist, or belongs to another buyer
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Conflict:
      description: The buyer already has an order, the sale is locked, or the order's state or amount does not allow this
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    SoldOut:
      description: Too few units are left
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    TryAgain:
      description: The request changed nothing; try again after Retry-After
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    NotKnown:
      description: The request may have taken effect; read the status or the order to find out
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    Order:
      description: The order in its current state
      content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
    Drift:
      description: The differences between Redis and the ledger
      content: {application/json: {schema: {$ref: "#/components/schemas/Drift"}}}
    Done:
      description: Done
      content: {application/json: {schema: {type: object, required: [done], properties: {done: {type: boolean}}}}}
    Error:
      description: The reason for the failure
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {type: string}}}}}
  schemas:
    Reply:
      type: object
      required: [outcome]
      properties:
        outcome: {type: string, enum: [won, queued, none, sold_out, duplicate, closed, rejected, throttled, unknown]}
        order: {type: string}
        ticket: {type: string}
        stored: {type: boolean}
        detail: {type: string}
    Sale:
      type: object
      required: [sale, item, price, stock, now, stopped, needs_link]
      properties:
        sale: {type: integer, format: int64}
        item: {type: integer, format: int64}
        price: {type: integer, format: int64}
        stock: {type: string, enum: [plenty, low, none]}
        now: {type: string, format: date-time}
        opens: {type: string, format: date-time}
        closes: {type: string, format: date-time}
        register_by: {type: string, format: date-time}
        stopped: {type: boolean}
        needs_link: {type: boolean}
    Item:
      type: object
      required: [title]
      properties:
        title: {type: string, minLength: 1}
        description: {type: string}
    Order:
      type: object
      required: [sale, order, quantity, state, amount]
      properties:
        sale: {type: integer, format: int64}
        order: {type: string}
        quantity: {type: integer, format: int64}
        state: {type: string, enum: [unpaid, paid, cancelled, expired]}
        amount: {type: integer, format: int64}
        coupon: {type: string}
        expires: {type: string, format: date-time}
    PaymentLink:
      allOf: [{$ref: "#/components/schemas/Order"}]
      type: object
      required: [url, ticket]
      properties:
        url: {type: string}
        ticket: {type: string}
    Callback:
      type: object
      required: [sale, order, amount, payment]
      properties:
        sale: {type: integer, format: int64}
        order: {type: string}
        amount: {type: integer, format: int64}
        payment: {type: string, minLength: 1, maxLength: 64}
    Terms:
      type: object
      required: [stock, price]
      properties:
        stock: {type: integer, format: int64, minimum: 1, maximum: 1000000000}
        price: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
        item: {type: integer, format: int64, description: The sale's id if left out}
        opens: {type: string, format: date-time}
        closes: {type: string, format: date-time}
        pay_within: {type: string, default: 15m, description: 0s for orders that never expire}
    Standing:
      allOf: [{$ref: "#/components/schemas/Terms"}]
      type: object
      required: [sale, left, stopped]
      properties:
        sale: {type: integer, format: int64}
        left: {type: integer, format: int64}
        stopped: {type: boolean}
    Coupon:
      type: object
      required: [code, buyer, discount]
      properties:
        code: {type: string, pattern: "^[A-Za-z0-9_-]{1,64}$"}
        buyer: {type: string}
        discount: {type: integer, format: int64, minimum: 1, maximum: 1000000000000}
    Win:
      type: object
      required: [id, buyer, quantity]
      properties:
        id: {type: string}
        buyer: {type: string}
        quantity: {type: integer, format: int64}
        coupon: {type: string}
        trace: {type: string}
    Parked:
      type: object
      required: [id, sale, epoch, order, reason, state]
      properties:
        id: {type: integer, format: int64}
        sale: {type: integer, format: int64}
        epoch: {type: integer, format: int64}
        order: {$ref: "#/components/schemas/Win"}
        reason: {type: string}
        state: {type: string, enum: [parked, replaying, replayed, releasing, released]}
    Cases:
      type: object
      required: [count, examples]
      properties:
        count: {type: integer, format: int64}
        examples: {type: array, items: {$ref: "#/components/schemas/Win"}}
    Drift:
      type: object
      required: [settled, agree, expected_stock, ledger_stock, redis_stock, wins_without_order, orders_without_claim]
      properties:
        settled: {type: boolean}
        agree: {type: boolean}
        expected_stock: {type: integer, format: int64}
        ledger_stock: {type: integer, format: int64}
        redis_stock: {type: integer, format: int64, nullable: true}
        wins_without_order: {$ref: "#/components/schemas/Cases"}
        orders_without_claim: {$ref: "#/components/schemas/Cases"}
